{{- /* `helm test` runs it, with the migration's settings. */}}
{{- $this := dict "root" $ "name" "doctor" "own" .Values.migration }}
apiVersion: v1
kind: Pod
metadata:
  name: {{ include "shelfsync.name" $this }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "shelfsync.selector" $this | nindent 4 }}
  annotations: {{ merge (dict "helm.sh/hook" "test") .Values.podAnnotations | toJson }}
spec:
  {{- include "shelfsync.pod" $this | nindent 2 }}
  restartPolicy: Never
  containers:
    - {{ include "shelfsync.container" $this | indent 6 | trim }}
      args: [doctor]
