{{- if .Values.serviceMonitor.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "slided.name" . }}
  labels: {{- merge (include "slided.labels" . | fromYaml) .Values.serviceMonitor.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "slided.selector" . | nindent 6 }}
      app.kubernetes.io/component: headless
  endpoints:
    - port: admin
      path: /metrics
{{- end }}
