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
{{- if and .Values.prometheusRule.podAbsent .Values.fabric.enabled .Values.serviceMonitor.enabled }}
{{- $service := printf "%s-fabric" (include "ibscope.name" .) }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "ibscope.metadata" (dict "root" . "component" "fabric" "labels" .Values.prometheusRule.labels) }}
spec:
  groups:
    - name: infiniband-fabric-pod
      interval: 1m
      rules:
        # A pod that never started is no target, so only the release knows that there should be one.
        - alert: InfinibandExporterAbsent
          expr: absent(up{namespace="{{ .Release.Namespace }}", service="{{ $service }}"})
          for: 15m
          labels:
            severity: critical
            fabric: {{ .Values.fabricName | default .Release.Name | quote }}
          annotations:
            summary: Prometheus has no target for the pod that sweeps this fabric
            description: Deployment {{ $service }} in namespace {{ .Release.Namespace }}
            runbook: {{ printf "%s#infinibandexporterabsent" (.Values.prometheusRule.runbookUrl | default "docs/runbook.md") | quote }}
{{- end }}
{{- if or .Values.prometheusRule.pageUrl .Values.prometheusRule.runbookUrl }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "ibscope.metadata" (dict "root" . "component" "rules" "suffix" "urls" "labels" .Values.prometheusRule.labels) }}
spec:
  groups:
    - name: ibscope-urls
      interval: 1m
      rules:
        {{- range $name, $url := dict "page" .Values.prometheusRule.pageUrl "runbook" .Values.prometheusRule.runbookUrl }}
        {{- if $url }}
        - record: ibscope:{{ $name }}:url
          expr: vector(1)
          labels:
            fabric: {{ $.Values.fabricName | default $.Release.Name | quote }}
            url: {{ $url | quote }}
        {{- end }}
        {{- end }}
{{- end }}
