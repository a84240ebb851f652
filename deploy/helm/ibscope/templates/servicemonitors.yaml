{{- define "ibscope.seconds" -}}
{{ mul (trimAll "sm" .) (ternary 60 1 (hasSuffix "m" .)) }}
{{- end }}

{{- $monitor := .Values.serviceMonitor }}
{{- if gt (include "ibscope.seconds" $monitor.scrapeTimeout | int) (include "ibscope.seconds" $monitor.interval | int) }}
{{- fail "serviceMonitor.scrapeTimeout must not be longer than serviceMonitor.interval" }}
{{- end }}
{{- range $component := list "fabric" "local" }}
{{- if and $monitor.enabled (get $.Values $component).enabled }}
{{- $isFabric := eq $component "fabric" }}
{{- $shards := ternary (int $monitor.shards) 1 $isFabric }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "ibscope.metadata" (dict "root" $ "component" $component "labels" $monitor.labels) }}
spec:
  selector:
    matchLabels: {{- include "ibscope.selector" (list $ $component) | nindent 6 }}
  endpoints:
    {{- range $shard := until $shards }}
    - port: metrics
      path: /metrics
      interval: {{ $monitor.interval }}
      scrapeTimeout: {{ $monitor.scrapeTimeout }}
      {{- if gt $shards 1 }}
      params: {shard: ["{{ $shard }}/{{ $shards }}"]}
      {{- end }}
      {{- with omit $monitor.endpoint "relabelings" }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
      relabelings:
        - {action: replace, targetLabel: job, replacement: {{ ternary "ibscope" "ibscope-local" $isFabric }}}
        - {action: replace, targetLabel: fabric, replacement: {{ $.Values.fabricName | default $.Release.Name | quote }}}
        # No label changes with the pod, so that a restart starts no new series.
        - {action: labeldrop, regex: pod}
        {{- if $isFabric }}
        # The rules need this to differ between fabrics.
        - {action: replace, targetLabel: instance, replacement: {{ $.Release.Namespace }}/{{ include "ibscope.name" $ }}-fabric}
        {{- else }}
        - {action: replace, targetLabel: instance, sourceLabels: [__meta_kubernetes_pod_node_name]}
        - {action: replace, targetLabel: node, sourceLabels: [__meta_kubernetes_pod_node_name]}
        {{- end }}
        {{- if gt $shards 1 }}
        - {action: replace, targetLabel: shard, replacement: "{{ $shard }}"}
        {{- end }}
        {{- with $monitor.endpoint.relabelings }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    {{- end }}
{{- end }}
{{- end }}
