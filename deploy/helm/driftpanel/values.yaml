image:
  repository: driftpanel  # Build deploy/Dockerfile and push it where your cluster can pull it.
  tag: ""                 # The chart's appVersion by default.
  pullPolicy: IfNotPresent
  pullSecrets: []

# driftpanel's own config. The chart sets `database` and `daemon.listen`.
config: {}

# Existing Secrets. Each of their keys becomes an environment variable that `config` can name.
envFromSecrets: []
# Existing Secrets to mount as files under /etc/driftpanel-secrets/NAME/, such as Kafka's certificates.
mountSecrets: []
# Further variables, volumes and mounts for the container, as Kubernetes writes them.
env: []
volumes: []
volumeMounts: []
# Further files to put beside the config, by name, such as pinned probes.
files: {}

# More than one needs PostgreSQL.
replicas: 1

# An existing Secret whose `key` (from `openssl rand -hex 32`) makes the fake values and the erasure hashes.
# Keep it apart from the database. Left empty, `key` is looked for in `postgresql.secret`.
keySecret: ""

postgresql:
  # An existing Secret with the key `url` (postgresql://...). Left empty, the chart uses SQLite.
  secret: ""

sqlite:
  size: 5Gi
  storageClass: ""
  existingClaim: ""

resources:
  requests: {cpu: 200m, memory: 1Gi}
  limits: {memory: 2Gi}

terminationGracePeriodSeconds: 60

# For a cloud's workload identity. With no name and `create: false`, the pod has the namespace's default.
serviceAccount:
  create: false
  name: ""
  annotations: {}

podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}

# Both need the Prometheus Operator.
serviceMonitor:
  enabled: false
  labels: {}
prometheusRule:
  enabled: false
  labels: {}

networkPolicy:
  enabled: false
  # Who may scrape port 8080, as NetworkPolicy peers. Nobody by default.
  scrapers: []
  # Egress rules beside DNS: your brokers, database, endpoints, Slack and Grafana. Left empty, egress is open.
  egress: []
