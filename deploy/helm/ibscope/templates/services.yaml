{{- range $component := list "fabric" "local" }}
{{- $values := get $.Values $component }}
{{- if $values.enabled }}
---
apiVersion: v1
kind: Service
{{ include "ibscope.metadata" (dict "root" $ "component" $component) }}
spec:
  {{- if eq $component "local" }}
  clusterIP: None
  {{- end }}
  selector: {{- include "ibscope.selector" (list $ $component) | nindent 4 }}
  ports:
    - {name: metrics, port: {{ $values.port }}, targetPort: metrics}
{{- end }}
{{- end }}
