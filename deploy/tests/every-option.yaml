image:
  repository: games/slided
  tag: "1"
  pullSecrets: [registry]
replicas: 3
autoscaling:
  maxReplicas: 12
  targetCpuPercent: 60
  scaleUpDelaySeconds: 300
workers: 1
cacheMb: 64
maxJobs: 32
maxConnections: 100
maxConnectionAgeSeconds: 120
preStopSeconds: 10
drainSeconds: 30
tables:
  prepare: ["4x4:compact", "4x4:spiral:compact"]
  memoryMb: 1200
  claimName: tables
tls:
  secretName: certificate
  verifyClients: true
tokens:
  secretName: tokens
serviceMonitor:
  enabled: true
  labels: {release: monitoring}
extraArgs: [--max-time=10s, --log-format=text]
podSecurityContext: {supplementalGroups: [2000]}
podAnnotations: {team: games}
nodeSelector: {kubernetes.io/arch: amd64}
tolerations: [{key: batch, operator: Exists}]
