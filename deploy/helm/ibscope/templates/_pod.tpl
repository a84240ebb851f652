{{/*
The selector and pod template of both workloads. It takes root and component, and what only that component has:
args, volumes, mounts, limits, annotations and access.
*/}}
{{- define "ibscope.pod" -}}
{{- $root := .root }}
{{- $values := get $root.Values .component }}
{{- $web := $root.Values.web.configSecret }}
{{- $asRoot := or .access.root (and .access.privileged (not .access.groupId)) -}}
selector:
  matchLabels: {{- include "ibscope.selector" (list $root .component) | nindent 4 }}
template:
  metadata:
    labels: {{- merge (include "ibscope.labels" (list $root .component) | fromYaml) $values.podLabels | toYaml | nindent 6 }}
    {{- with merge .annotations $values.podAnnotations }}
    annotations: {{- toYaml . | nindent 6 }}
    {{- end }}
  spec:
    automountServiceAccountToken: false
    enableServiceLinks: false
    {{- range $key := list "hostNetwork" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
    {{- with get $values $key }}
    {{- dict $key . | toYaml | nindent 4 }}
    {{- end }}
    {{- end }}
    {{- with $root.Values.image.pullSecrets }}
    imagePullSecrets: {{- toYaml . | nindent 6 }}
    {{- end }}
    securityContext:
      runAsNonRoot: {{ not $asRoot }}
      runAsUser: {{ if $asRoot }}0{{ else }}9315{{ end }}
      runAsGroup: 9315
      fsGroup: 9315
      {{- with .access.groupId }}
      supplementalGroups: [{{ int64 . }}]
      {{- end }}
      seccompProfile: {type: RuntimeDefault}
    containers:
      - name: ibscope
        image: {{ printf "%s:%s" $root.Values.image.repository ($root.Values.image.tag | default $root.Chart.AppVersion) | quote }}
        imagePullPolicy: {{ $root.Values.image.pullPolicy }}
        args:
          - --web.listen-address=:{{ $values.port }}
          - --state.file=/var/lib/ibscope/state.json
          {{- if $web }}
          - --web.config.file=/etc/ibscope/web/web.yml
          {{- end }}
          {{- concat .args $values.extraArgs | toYaml | nindent 10 }}
        env:
          # For $(NODE_NAME) in extraArgs.
          - name: NODE_NAME
            valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
        ports:
          - {name: metrics, containerPort: {{ $values.port }}}
        {{- range $probe, $path := dict "livenessProbe" "/-/healthy" "readinessProbe" "/-/ready" }}
        {{ $probe }}:
          {{- if $web }}
          # Every route may want a password or a client certificate, and the kubelet has neither.
          tcpSocket: {port: metrics}
          {{- else }}
          httpGet: {path: {{ $path }}, port: metrics}
          {{- end }}
          timeoutSeconds: 5
          failureThreshold: 6
        {{- end }}
        securityContext:
          readOnlyRootFilesystem: true
          {{- if .access.privileged }}
          privileged: true
          {{- else }}
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
          {{- end }}
        resources: {{- merge (deepCopy $values.resources) (dict "limits" .limits) | toYaml | nindent 10 }}
        volumeMounts:
          - {name: state, mountPath: /var/lib/ibscope}
          {{- if $web }}
          - {name: web, mountPath: /etc/ibscope/web, readOnly: true}
          {{- end }}
          {{- with concat .mounts $values.extraVolumeMounts }}
          {{- toYaml . | nindent 10 }}
          {{- end }}
    volumes:
      {{- if $web }}
      - name: web
        secret: {secretName: {{ quote $web }}, defaultMode: 0440}
      {{- end }}
      {{- concat .volumes $values.extraVolumes | toYaml | nindent 6 }}
{{- end }}
