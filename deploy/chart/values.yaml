image:
  repository: slided
  # Empty means the chart's appVersion.
  tag: ""
  # The names of Secrets that hold registry credentials.
  pullSecrets: []

# The number of pods; with autoscaling, the least number.
replicas: 2

autoscaling:
  enabled: true
  maxReplicas: 8
  # The average use of the CPU request that the autoscaler aims for.
  targetCpuPercent: 70
  # How long use must stay above the target before pods are added. Keep it longer than a table build.
  scaleUpDelaySeconds: 180

# These four are the daemon's flags of the same names. The pod's resources are computed from them.
workers: 2
cacheMb: 256
maxJobs: 256
maxConnections: 512

# Clients reconnect after this long, which is when they find new pods.
maxConnectionAgeSeconds: 60
# How long calls in flight may go on in a pod that is stopping.
drainSeconds: 10

tables:
  # The full tables that each pod loads or builds in the background. Plain 4x4 is faster, and
  # needs a memoryMb of 1700.
  prepare: ["4x4:compact"]
  # The memory that they need at the peak of their build.
  memoryMb: 400
  # A PersistentVolumeClaim that every pod can mount. Without one, each pod builds its own tables.
  claimName: ""

tls:
  # A Secret with tls.crt and tls.key.
  secretName: ""
  # Require client certificates signed by that Secret's ca.crt.
  verifyClients: false

tokens:
  # A Secret whose key `tokens` holds bearer tokens, one a line.
  secretName: ""

serviceMonitor:
  enabled: false
  # The labels by which your Prometheus selects ServiceMonitors.
  labels: {}

# More flags for `slided serve`, such as --max-time=10s.
extraArgs: []
# If not empty, this replaces the computed requests and limits.
resources: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
