{{/* Short enough for "-fabric" to fit in the 63 characters of a Service's name. */}}
{{- define "ibscope.name" -}}
{{ ternary .Release.Name (printf "%s-ibscope" .Release.Name) (contains "ibscope" .Release.Name) | trunc 56 | trimSuffix "-" }}
{{- end }}

{{/* These take (list ROOT COMPONENT). */}}
{{- define "ibscope.selector" -}}
app.kubernetes.io/name: ibscope
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "ibscope.labels" -}}
{{ include "ibscope.selector" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end }}

{{/* Takes root and component, and optionally suffix (for the name), namespace, labels and annotations. */}}
{{- define "ibscope.metadata" -}}
metadata:
  name: {{ include "ibscope.name" .root }}-{{ .suffix | default .component }}
  namespace: {{ .namespace | default .root.Release.Namespace | quote }}
  labels:
    {{- include "ibscope.labels" (list .root .component) | fromYaml | merge (deepCopy (.labels | default dict)) | toYaml | nindent 4 }}
  {{- with .annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
