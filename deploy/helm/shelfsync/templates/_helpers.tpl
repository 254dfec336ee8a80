{{/* Each takes a dict of the chart's `root`, a component's `name` and that component's `own` values. */}}

{{- define "shelfsync.name" -}}
{{ .root.Release.Name | trunc 48 | trimSuffix "-" }}-{{ .name }}
{{- end }}

{{- define "shelfsync.selector" -}}
app.kubernetes.io/name: shelfsync
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
app.kubernetes.io/component: {{ .name }}
{{- end }}

{{- define "shelfsync.metadata" -}}
name: {{ include "shelfsync.name" . }}
namespace: {{ .root.Release.Namespace | quote }}
labels:
  {{- include "shelfsync.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .root.Release.Service }}
{{- end }}

{{- define "shelfsync.podMetadata" -}}
labels:
  {{- include "shelfsync.selector" . | nindent 2 }}
annotations: {{ toJson .root.Values.podAnnotations }}
{{- end }}

{{- /* Empty for a component that gives Kafka Connect no password. */}}
{{- define "shelfsync.connectSecretsClaim" -}}
{{ if has .name (list "api" "migrate") }}{{ .root.Values.existingConnectSecretsClaim }}{{ end }}
{{- end }}

{{- define "shelfsync.pod" -}}
{{- $values := .root.Values -}}
automountServiceAccountToken: false
{{- /* For a release named shelfsync, Kubernetes would add variables that look like settings. */}}
enableServiceLinks: false
terminationGracePeriodSeconds: {{ $values.terminationGracePeriodSeconds }}
securityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  seccompProfile: { type: RuntimeDefault }
imagePullSecrets: {{ toJson $values.image.pullSecrets }}
nodeSelector: {{ toJson $values.nodeSelector }}
tolerations: {{ toJson $values.tolerations }}
volumes:
  - { name: tmp, emptyDir: {} }
  {{- with $values.existingTlsSecret }}
  - { name: tls, secret: { secretName: {{ quote . }}, defaultMode: 288 } } # 0440
  {{- end }}
  {{- with include "shelfsync.connectSecretsClaim" . }}
  - { name: connect-secrets, persistentVolumeClaim: { claimName: {{ quote . }} } }
  {{- end }}
{{- end }}

{{- define "shelfsync.container" -}}
{{- $values := .root.Values -}}
name: {{ .name }}
image: "{{ required "Set image.repository" $values.image.repository }}:{{ $values.image.tag | default .root.Chart.AppVersion }}"
imagePullPolicy: {{ $values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
resources: {{ mergeOverwrite (deepCopy $values.resources) (.own.resources | default dict) | toJson }}
envFrom:
  - secretRef: { name: {{ required "Set existingSecret" $values.existingSecret | quote }} }
  {{- with .own.existingSecret }}
  - secretRef: { name: {{ quote . }} }
  {{- end }}
env:
  {{- range $name, $value := mergeOverwrite (dict "SHELFSYNC_DATABASE_POOL_SIZE" .own.poolSize) ($values.settings | default dict) (.own.settings | default dict) }}
  {{- /* Helm would print a large number with an exponent. */}}
  - { name: {{ $name }}, value: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }} }
  {{- end }}
  {{- if include "shelfsync.connectSecretsClaim" . }}
  - { name: SHELFSYNC_CONNECT_SECRETS_DIR, value: /var/lib/shelfsync/connect-secrets }
  {{- end }}
volumeMounts:
  - { name: tmp, mountPath: /tmp }
  {{- if include "shelfsync.connectSecretsClaim" . }}
  - { name: connect-secrets, mountPath: /var/lib/shelfsync/connect-secrets }
  {{- end }}
  {{- if $values.existingTlsSecret }}
  - { name: tls, mountPath: /etc/shelfsync/tls, readOnly: true }
  {{- end }}
{{- end }}
