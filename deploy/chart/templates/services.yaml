# One address, which pins each connection to one pod.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "slided.name" . }}
  labels: {{- include "slided.labels" . | nindent 4 }}
spec:
  selector: {{- include "slided.selector" . | nindent 4 }}
  ports:
    - name: grpc
      port: 50051
      targetPort: grpc
---
# An address for each ready pod, for clients that balance their own calls and for Prometheus.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "slided.name" . }}-headless
  labels: {{- include "slided.labels" . | nindent 4 }}
    app.kubernetes.io/component: headless
spec:
  clusterIP: None
  selector: {{- include "slided.selector" . | nindent 4 }}
  ports:
    - name: grpc
      port: 50051
      targetPort: grpc
    - name: admin
      port: 9090
      targetPort: admin
