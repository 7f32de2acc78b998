image:
  repository: farshore
  tag: ""  # The chart's appVersion.
  pullPolicy: IfNotPresent
imagePullSecrets: []

# More than one needs payloads.s3, or a ReadWriteMany volume, while the edge domain is on.
replicas: 1

# Each domain brings its own CRDs and rights, and no others.
domains:
  edge: true
  training: true
  federation: true
  platform: false
  machines: false

options:
  # Serve MPIJob, whose CRD has the same name as the MPI Operator's.
  mpiJobs: false
  # Serve TrainJob and its runtimes, whose CRDs have the same names as Kubeflow Trainer's.
  trainJobs: false
  # Apply a KfDef that names no service account as the operator, which then may do anything.
  # Otherwise it is applied as the account `default` of its namespace.
  kfdefsAsOperator: false

# Serve only this namespace, with a Role in place of cluster-wide rights.
watchNamespace: ""

crds:
  install: true
  legacy: false  # Propeller's earlier API group too.
  # Kueue exits if TrainJob is served and JobSet has no CRD. This adds one, where there is none.
  jobSetStandIn: false

broker:
  address: ""  # tcp://HOST:PORT or mqtts://HOST:PORT. Leave it empty with mosquitto.enabled.
  tenantId: farshore
  channelId: devices
  entityId: operator
  # Holds the operator's password. With mosquitto.enabled, one is made unless this is given.
  secret: ""
  secretKey: password
  # Holds ca.crt and, with clientCertificate, tls.crt and tls.key.
  tlsSecret: ""
  clientCertificate: false

# A broker in one pod, with a key for each client. `farshore device` adds and revokes keys.
mosquitto:
  enabled: false
  image: eclipse-mosquitto:2.0.20
  tls: false  # TLS on port 8883, in place of plain MQTT on 1883.
  acl: false  # Keep each device to its own topics, which a stock proplet cannot use.
  # HOST[:PORT], as devices outside the cluster reach the broker. Its certificate names the host.
  externalAddress: ""
  # Holds tls.crt, tls.key and ca.crt, valid for that host and the Service. Else one is made.
  certSecret: ""
  # A Secret with an entry for each device's id, which holds its password, if you keep those.
  devicesSecret: ""
  serviceType: ClusterIP
  # For the results that wait while the operator is away. Without a size, they end with the pod.
  size: 1Gi
  storageClass: ""

payloads:
  s3: ""  # s3://BUCKET/PREFIX, in place of the volume. Its AWS_* variables go into envSecret.
  existingClaim: ""
  accessMode: ReadWriteOnce  # Of existingClaim too.
  size: 10Gi
  storageClass: ""
  url: ""  # The endpoint as users and devices reach it, if not by its Service.
  certSecret: ""  # Of type kubernetes.io/tls. With it, the endpoint serves TLS.

metrics:
  secure: false  # TLS, and only for those who are bound to the metrics-reader role.
  certSecret: ""  # Of type kubernetes.io/tls. Without one, the certificate is self-signed.
  # These two need the Prometheus operator's CRDs.
  serviceMonitor: false
  alerts: false
  labels: {}  # What your Prometheus selects them by.

extraArgs: []  # See `farshore operator --help`.
envSecret: ""  # A Secret whose keys become the operator's variables.
env: []
volumes: []
volumeMounts: []
resources:
  requests: {cpu: 100m, memory: 128Mi}
nodeSelector: {}
tolerations: []
priorityClassName: ""
podAnnotations: {}
serviceAccountAnnotations: {}

# On OpenShift, which assigns the ids itself, set the three to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
