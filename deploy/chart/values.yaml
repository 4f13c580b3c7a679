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
# How long a pod goes on serving after it has left the Services. Cluster DNS may name it for 30 s more,
# a gRPC client may keep that answer for another 30 s, and 5 s let the change reach every node.
preStopSeconds: 65
# How long calls in flight may go on after that.
drainSeconds: 10

tables:
  # The full tables that each pod loads or builds in the background. Plain 4x4 is faster, and
  # takes 1600 MiB.
  prepare: ["4x4:compact"]
  # The least memory to allow for full tables. The chart allows more if the sets above need it, so raise
  # this only for other sets: those that the claim holds, and those that a pod builds once searches repay them.
  memoryMb: 400
  # A PersistentVolumeClaim that every pod can mount. Without one, each pod builds its own tables.
  claimName: ""
  # For a claim that only root may write to: an image with chown, such as busybox. An init container then
  # gives the claim to the pod's user. It runs as root, which the `restricted` Pod Security level forbids.
  chownImage: ""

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
# Fields to set in the pod's security context, such as the group that may write to tables.claimName.
podSecurityContext: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
