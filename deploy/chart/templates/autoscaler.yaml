{{- if .Values.autoscaling.enabled }}
{{- if gt (int .Values.replicas) (int .Values.autoscaling.maxReplicas) }}
{{- fail "replicas is more than autoscaling.maxReplicas" }}
{{- end -}}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ include "slided.name" . }}
  labels: {{- include "slided.labels" . | nindent 4 }}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: {{ include "slided.name" . }}
  minReplicas: {{ int .Values.replicas }}
  maxReplicas: {{ int .Values.autoscaling.maxReplicas }}
  metrics:
    - type: ContainerResource
      containerResource:
        container: slided
        name: cpu
        target:
          type: Utilization
          averageUtilization: {{ int .Values.autoscaling.targetCpuPercent }}
  behavior:
    scaleUp:
      # A pod is ready while it builds its tables, so the build counts as load. The autoscaler acts on
      # its lowest recommendation in this window, and so ignores any burst that is shorter.
      stabilizationWindowSeconds: {{ int .Values.autoscaling.scaleUpDelaySeconds }}
{{- end }}
