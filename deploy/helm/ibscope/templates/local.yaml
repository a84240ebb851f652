{{- define "ibscope.local.pod" -}}
args: [--local-only, --path.sysfs=/host/sys]
access: {}
annotations: {}
limits: {}
mounts:
  - {name: sys, mountPath: /host/sys, readOnly: true}
volumes:
  - {name: state, emptyDir: {}}
  # A pod's own /sys has no port counters.
  - {name: sys, hostPath: {path: /sys, type: Directory}}
{{- end }}

{{- if .Values.local.enabled }}
{{- $this := include "ibscope.local.pod" . | fromYaml }}
{{- $_ := set (set $this "root" .) "component" "local" }}
apiVersion: apps/v1
kind: DaemonSet
{{ include "ibscope.metadata" $this }}
spec:
  updateStrategy:
    rollingUpdate: {maxUnavailable: 10%}
  {{- include "ibscope.pod" $this | nindent 2 }}
{{- end }}
