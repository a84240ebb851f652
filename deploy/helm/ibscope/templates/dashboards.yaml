{{- if .Values.dashboards.enabled }}
{{- range $path, $_ := .Files.Glob "dashboards/grafana/*.json" }}
{{- $name := base $path | trimSuffix ".json" | trimPrefix "ibscope-" }}
{{- $this := pick $.Values.dashboards "namespace" "labels" "annotations" }}
{{- $_ := set (set (set $this "root" $) "component" "dashboards") "suffix" (printf "dashboard-%s" (replace "_" "-" $name)) }}
---
apiVersion: v1
kind: ConfigMap
{{ include "ibscope.metadata" $this }}
data:
  {{- /* The sidecar puts the files of all ConfigMaps in one folder, hence the prefix. */}}
  ibscope-{{ $name }}.json: {{ $.Files.Get $path | mustFromJson | toRawJson | toJson }}
{{- end }}
{{- end }}
