{{- range $name, $own := .Values.services }}
{{- $this := dict "root" $ "name" $name "own" $own }}
{{- $answersHttp := has $name (list "api" "listing-sync") }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "shelfsync.metadata" $this | nindent 2 }}
spec:
  replicas: {{ $own.replicas }}
  {{- if gt (int $own.replicas) 1 }}
  # A pod that is stopping still has its connections, and is not counted as a surge. So it is the one extra pod, and
  # has gone before the next is stopped.
  minReadySeconds: {{ $.Values.terminationGracePeriodSeconds }}
  strategy:
    rollingUpdate: { maxSurge: 0, maxUnavailable: 1 }
  {{- else }}
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  {{- end }}
  selector:
    matchLabels:
      {{- include "shelfsync.selector" $this | nindent 6 }}
  template:
    metadata:
      {{- include "shelfsync.podMetadata" $this | nindent 6 }}
    spec:
      {{- include "shelfsync.pod" $this | nindent 6 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "shelfsync.selector" $this | nindent 14 }}
      containers:
        - {{ include "shelfsync.container" $this | indent 10 | trim }}
          args: [serve, {{ $name }}]
          ports:
            - { name: health, containerPort: 9464 }
            {{- if $answersHttp }}
            - { name: http, containerPort: 8080 }
            {{- end }}
          startupProbe:
            httpGet: { path: /healthz, port: health }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: health }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: health }
            periodSeconds: 5
            timeoutSeconds: 5
          {{- if $answersHttp }}
          # Requests keep coming for a moment after a pod is told to stop.
          lifecycle:
            preStop:
              exec: { command: [sleep, "5"] }
          {{- end }}
{{- if $answersHttp }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "shelfsync.metadata" $this | nindent 2 }}
spec:
  selector:
    {{- include "shelfsync.selector" $this | nindent 4 }}
  ports:
    - { name: http, port: 80, targetPort: http }
{{- end }}
{{- if and $.Values.disruptionBudget.enabled (gt (int $own.replicas) 1) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "shelfsync.metadata" $this | nindent 2 }}
spec:
  maxUnavailable: {{ $.Values.disruptionBudget.maxUnavailable }}
  selector:
    matchLabels:
      {{- include "shelfsync.selector" $this | nindent 6 }}
{{- end }}
{{- end }}
