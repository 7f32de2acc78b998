# Written by `make chart` from the domains' declarations.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: proplets.propeller.propeller.absmach.eu
spec:
  group: propeller.propeller.absmach.eu
  names:
    kind: Proplet
    listKind: PropletList
    plural: proplets
    singular: proplet
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Type
      jsonPath: .spec.type
      type: string
    - name: Phase
      jsonPath: .status.phase
      type: string
    - name: Ready
      jsonPath: .status.conditions[?(@.type=="Ready")].status
      type: string
    - name: Tasks
      jsonPath: .status.taskCount
      type: integer
    - name: Replicas
      jsonPath: .status.k8sStatus.readyReplicas
      type: string
    - name: Last Seen
      jsonPath: .status.lastSeen
      type: date
    - name: Age
      jsonPath: .metadata.creationTimestamp
      type: date
    schema:
      openAPIV3Schema:
        type: object
        description: A device that runs WebAssembly tasks.
        properties:
          metadata:
            type: object
          spec:
            type: object
            description: What the device is and how it connects.
            properties:
              type:
                type: string
                enum:
                - external
                - k8s
                description: Whether the proplet runs in this cluster or elsewhere.
              connectionConfig:
                type: object
                description: How the device reaches the broker.
                properties:
                  tenantId:
                    type: string
                    minLength: 1
                    description: The tenant in the device's topics.
                  channelId:
                    type: string
                    minLength: 1
                    description: The channel in the device's topics.
                  entityId:
                    type: string
                    minLength: 1
                    description: The device's id in messages, which is also its MQTT
                      client id and user name.
                  mqttAddress:
                    type: string
                    description: The broker's address as the device sees it, such
                      as tcp://broker:1883.
                  apiKey:
                    type: string
                    description: The device's MQTT password. Prefer apiKeySecretRef.
                  apiKeySecretRef:
                    type: object
                    description: The Secret entry that holds the device's MQTT password.
                    properties:
                      key:
                        type: string
                        description: The entry's key.
                      name:
                        type: string
                        description: The Secret's name.
                      optional:
                        type: boolean
                        description: Whether the entry may be missing.
                    required:
                    - key
                  mqttQos:
                    type: integer
                    format: int64
                    minimum: 0
                    maximum: 2
                    description: The QoS that a stock proplet uses. At 0, a broker
                      queues none of its results.
                  mqttTimeout:
                    type: string
                    description: How long the device waits for the broker.
                    default: 30s
                required:
                - tenantId
                - channelId
                - entityId
                - mqttAddress
                x-kubernetes-validations:
                - rule: '!has(self.apiKey) || self.apiKey == '''' || !has(self.apiKeySecretRef)'
                  message: give apiKey or apiKeySecretRef, not both
              external:
                type: object
                description: What the device can do.
                properties:
                  deviceType:
                    type: string
                    description: Matched by a task's matchDeviceTypes.
                  capabilities:
                    type: array
                    items:
                      type: string
                    description: Matched by a task's matchCapabilities.
              k8s:
                type: object
                description: The Deployment of a proplet of type k8s.
                properties:
                  image:
                    type: string
                    minLength: 1
                    description: The proplet's container image.
                  logLevel:
                    type: string
                    enum:
                    - debug
                    - error
                    - info
                    - warn
                    description: The least severe messages that the proplet logs.
                    default: info
                  replicas:
                    type: integer
                    format: int64
                    minimum: 0
                    maximum: 100
                    description: 0 or 1. More would share one identity and evict each
                      other from the broker.
                    default: 1
                  imagePullPolicy:
                    type: string
                    enum:
                    - Always
                    - IfNotPresent
                    - Never
                    description: When the node pulls the image.
                    default: Always
                  command:
                    type: array
                    items:
                      type: string
                    description: What to run in place of the image's entry point,
                      such as [farshore, agent].
                  pluginDir:
                    type: string
                    description: The folder in the image from which the proplet loads
                      plug-ins.
                  env:
                    type: object
                    description: Further settings.
                    properties:
                      aaConfigPath:
                        type: string
                        description: The attestation agent's configuration file.
                      description:
                        type: string
                        description: Free text that the device reports about itself.
                      externalWasmRuntime:
                        type: string
                        description: A wasmtime program to use in place of the built-in
                          runtime.
                      halEnabled:
                        type: boolean
                        description: Whether guests may import the hardware abstraction
                          layer.
                      httpEnabled:
                        type: boolean
                        description: Whether guests may serve HTTP.
                      kbsUri:
                        type: string
                        description: The key broker for encrypted workloads.
                      livelinessInterval:
                        type: string
                        description: The time between heartbeats.
                      location:
                        type: string
                        description: Where the device says it is.
                      metricsEnabled:
                        type: boolean
                        description: Whether the device reports its resource usage.
                      metricsInterval:
                        type: string
                        description: The time between usage reports.
                      metricsPort:
                        type: integer
                        format: int64
                        description: The port of the proplet's own Prometheus endpoint.
                      mqttTlsCaCert:
                        type: string
                        description: The file that holds the broker's certificate
                          authority.
                      mqttTlsClientCert:
                        type: string
                        description: The file that holds the device's certificate.
                      mqttTlsClientKey:
                        type: string
                        description: The file that holds that certificate's key.
                      mqttTlsInsecureSkipVerify:
                        type: boolean
                        description: Whether to accept any certificate from the broker.
                      otelUrl:
                        type: string
                        description: Where the proplet sends traces.
                      tags:
                        type: string
                        description: Comma-separated tags that the device reports.
                      traceRatio:
                        type: string
                        description: The share of traces to send.
                      usbEnabled:
                        type: boolean
                        description: Whether guests may use USB devices.
                required:
                - image
              resources:
                type: object
                additionalProperties:
                  x-kubernetes-int-or-string: true
                description: What the device offers to tasks, as quantities by name,
                  such as cpu and memory.
              revoked:
                type: boolean
                description: Whether the operator ignores the device, and interrupts
                  its tasks.
            required:
            - type
            - connectionConfig
            x-kubernetes-validations:
            - rule: self.type != 'k8s' || has(self.k8s)
              message: type k8s needs spec.k8s
          status:
            type: object
            description: What is known of the device.
            properties:
              conditions:
                type: array
                items:
                  type: object
                  description: One aspect of an object's state.
                  properties:
                    type:
                      type: string
                      description: The aspect.
                    status:
                      type: string
                      description: True, False or Unknown.
                    lastTransitionTime:
                      type: string
                      format: date-time
                      description: When `status` last changed.
                    reason:
                      type: string
                      description: The cause, as a word for programs.
                    message:
                      type: string
                      description: The cause, as a sentence for people.
                    observedGeneration:
                      type: integer
                      format: int64
                      description: The generation of the spec that this describes.
                    subject:
                      type: object
                      description: The object that is the cause, if that is another
                        one.
                      properties:
                        kind:
                          type: string
                          description: Its kind.
                        name:
                          type: string
                          description: Its name.
                        namespace:
                          type: string
                          description: Its namespace, if that is another one.
                      required:
                      - kind
                      - name
                  required:
                  - type
                  - status
                  - lastTransitionTime
                description: What has happened to the object, and what it waits for.
              phase:
                type: string
                enum:
                - Initializing
                - Running
                - Offline
                description: Initializing until it is first heard, then Running or
                  Offline.
                default: Initializing
              alive:
                type: boolean
                description: Whether its heartbeats arrive.
              problem:
                type: string
                description: Why it gets no new tasks, though its heartbeats arrive.
              topics:
                type: string
                enum:
                - Shared
                - Own
                - OwnOnly
                description: Which topics it uses. Once OwnOnly, messages in its name
                  on shared topics are ignored.
              transferVersion:
                type: integer
                format: int64
                description: The version of the transfer protocol that it speaks.
                  Without one, large models fail.
              features:
                type: array
                items:
                  type: string
                description: What its agent can do that earlier ones could not, such
                  as apps.
              models:
                type: object
                additionalProperties:
                  type: object
                  description: The version of a model that a device holds.
                  properties:
                    version:
                      type: integer
                      format: int64
                      description: Its number.
                    digest:
                      type: string
                      description: Its hash, which is empty if a swap was cut short.
                  required:
                  - version
                  - digest
                description: The models that rollouts have brought to it, by name.
                  Updated with lastSeen.
              lastSeen:
                type: string
                format: date-time
                description: Its latest heartbeat, written about once a minute, or
                  less often in a large fleet.
              aliveHistory:
                type: array
                items:
                  type: string
                  format: date-time
                description: Its ten latest heartbeats, oldest first.
              taskCount:
                type: integer
                format: int64
                description: The tasks assigned to it, finished ones included. Updated
                  with lastSeen.
              availableResources:
                type: object
                description: spec.resources, sorted by kind.
                properties:
                  cpu:
                    type: string
                    description: Cores, such as 500m.
                  memory:
                    type: string
                    description: Bytes, such as 128Mi.
                  custom:
                    type: object
                    additionalProperties:
                      type: string
                    description: Anything else, by name.
              k8sStatus:
                type: object
                description: The state of its Deployment.
                properties:
                  readyReplicas:
                    type: integer
                    format: int64
                    description: Pods that are ready.
                  availableReplicas:
                    type: integer
                    format: int64
                    description: Pods that are available.
              metadata:
                type: object
                description: What it says about itself.
                properties:
                  description:
                    type: string
                    description: Free text from the device's owner.
                  tags:
                    type: array
                    items:
                      type: string
                    description: Tags from the device's owner.
                  location:
                    type: string
                    description: Where it is.
                  ip:
                    type: string
                    description: Its network address.
                  hostname:
                    type: string
                    description: Its host name.
                  environment:
                    type: string
                    description: Whether it runs in a container (docker) or not (binary).
                  os:
                    type: string
                    description: Its operating system.
                  cpuArch:
                    type: string
                    description: Its processor architecture.
                  totalMemoryBytes:
                    type: integer
                    format: int64
                    description: The size of its memory.
                  propletVersion:
                    type: string
                    description: The version of the program that it runs.
                  wasmRuntime:
                    type: string
                    description: What executes its guests.
              latestMetrics:
                type: object
                description: Its latest resource usage. Updated with lastSeen.
                properties:
                  timestamp:
                    type: string
                    format: date-time
                    description: When the sample was taken.
                  cpuMilliPercent:
                    type: integer
                    format: int64
                    description: CPU use in thousandths of a percent.
                  memoryMilliPercent:
                    type: integer
                    format: int64
                    description: Memory use in thousandths of a percent.
                  memoryBytes:
                    type: integer
                    format: int64
                    description: Memory use in bytes.
          apiVersion:
            type: string
          kind:
            type: string
        required:
        - spec
