apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "slided.name" . }}
  labels: {{- include "slided.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "slided.selector" . | nindent 6 }}
