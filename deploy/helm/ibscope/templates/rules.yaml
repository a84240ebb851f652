{{- if .Values.prometheusRule.enabled }}
{{- range $path, $_ := .Files.Glob "dashboards/*-rules.yml" }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "ibscope.metadata" (dict "root" $ "component" "rules" "suffix" (base $path | trimSuffix ".yml") "labels" $.Values.prometheusRule.labels) }}
{{- /* Not through tpl: the braces in annotations are for Prometheus. */}}
spec: {{- $.Files.Get $path | fromYaml | toYaml | nindent 2 }}
{{- else }}
{{- fail "There are no rules in the chart's link to dashboards/. Copy the chart with helm package or cp -L." }}
{{- end }}
{{- end }}
