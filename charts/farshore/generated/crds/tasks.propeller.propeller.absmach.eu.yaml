# Written by `make chart` from the domains' declarations.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tasks.propeller.propeller.absmach.eu
spec:
  group: propeller.propeller.absmach.eu
  names:
    kind: Task
    listKind: TaskList
    plural: tasks
    singular: task
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Phase
      jsonPath: .status.phase
      type: string
    - name: Mode
      jsonPath: .spec.mode
      type: string
    - name: Proplet
      jsonPath: .status.assignedProplet
      type: string
    - name: Start Time
      jsonPath: .status.startedAt
      type: date
    - name: Finish Time
      jsonPath: .status.finishedAt
      type: date
    - name: Preferred Type
      jsonPath: .spec.preferredPropletType
      type: string
    - name: Age
      jsonPath: .metadata.creationTimestamp
      type: date
    schema:
      openAPIV3Schema:
        type: object
        description: A call of a WebAssembly module on a device.
        properties:
          metadata:
            type: object
          spec:
            type: object
            description: What to run, where and when.
            properties:
              name:
                type: string
                minLength: 1
                maxLength: 253
                description: A caption. Within a job, it is the name by which other
                  tasks depend on this one.
              file:
                type: string
                description: The module, in base64. It takes precedence over imageUrl.
              imageUrl:
                type: string
                description: The module, as an OCI reference or an http(s) address.
              imagePullSecrets:
                type: array
                items:
                  type: object
                  description: An object in the same namespace.
                  properties:
                    name:
                      type: string
                      description: Its name.
                description: Secrets of type kubernetes.io/dockerconfigjson, for a
                  registry that wants a login.
              moduleDigest:
                type: string
                pattern: ^(sha256:[0-9a-f]{64})?$
                description: What the module that imageUrl names must hash to, as
                  sha256:HEX.
              fetchOnDevice:
                type: boolean
                description: Whether to leave imageUrl to the device, for an address
                  that the operator can't reach.
              functionName:
                type: string
                description: 'The export to call. Without it: the task''s own name,
                  else main, _start or run.'
              inputs:
                type: array
                items:
                  x-kubernetes-int-or-string: true
                description: The function's arguments. $(tasks.NAME.results) stands
                  for a dependency's result.
              env:
                type: object
                additionalProperties:
                  type: string
                description: The guest's environment. Values may take a dependency's
                  result, as inputs do.
              cliArgs:
                type: array
                items:
                  type: string
                description: Flags for a stock proplet's external runtime.
              modelRef:
                type: string
                description: A Model that the guest reads from its stdin, as model/NAME
                  or model/NAME@3.
              daemon:
                type: boolean
                description: Whether the guest runs until the task is deleted. The
                  task completes at its launch.
              propletSelector:
                type: object
                description: Which Proplets may run the task.
                properties:
                  propletId:
                    type: string
                    description: The name of the one Proplet to use. The other filters
                      are then not applied.
                  matchLabels:
                    type: object
                    additionalProperties:
                      type: string
                    description: Labels that the Proplet must all have.
                  matchDeviceTypes:
                    type: array
                    items:
                      type: string
                    description: Device types, of which the Proplet must have one.
                  matchCapabilities:
                    type: array
                    items:
                      type: string
                    description: Capabilities that the Proplet must all have.
              preferredPropletType:
                type: string
                enum:
                - any
                - external
                - k8s
                description: The only type of Proplet that may run the task.
                default: any
              resourceRequirements:
                type: object
                description: What the task takes, while it runs, of its Proplet's
                  resources.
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
              priority:
                type: integer
                format: int64
                minimum: 0
                maximum: 100
                description: Among tasks that wait for capacity, the highest priority
                  goes first. 0 counts as 50.
                default: 50
              broadcast:
                type: boolean
                description: Whether to run on every matching Proplet.
              dependsOn:
                type: array
                items:
                  type: string
                description: Tasks that must have ended before this one starts.
              runIf:
                type: string
                enum:
                - failure
                - success
                description: success (the default) runs the task if all its dependencies
                  completed, failure if any did not. Otherwise it is skipped.
              workflowId:
                type: string
                description: Free text that groups tasks.
              jobId:
                type: string
                description: The UID of the job that made the task.
              schedule:
                type: string
                description: When to run, as five cron fields.
              isRecurring:
                type: boolean
                description: Whether to run at every tick of the schedule, and not
                  only at the first.
              timezone:
                type: string
                description: The schedule's IANA time zone; UTC if not given.
              restartPolicy:
                type: string
                description: Never (the default); OnInterruption, to try again if
                  the device was at fault; or OnFailure, also if the guest was. Always
                  is OnFailure, but relaunches a daemon without limit.
              backoffLimit:
                type: integer
                format: int64
                minimum: 0
                maximum: 2147483647
                description: How many times to try again.
                default: 3
              ttlSecondsAfterFinished:
                type: integer
                format: int64
                minimum: 0
                maximum: 2147483647
                description: How long after its end the task is deleted. A job's tasks
                  go with the job instead.
              activeDeadlineSeconds:
                type: integer
                format: int64
                minimum: 1
                maximum: 2147483647
                description: How long an attempt may take before it is stopped and
                  fails.
              kind:
                type: string
                enum:
                - federated
                - standard
                description: Passed to the device.
                default: standard
              mode:
                type: string
                enum:
                - infer
                - train
                description: Passed to the device.
              metadata:
                x-kubernetes-preserve-unknown-fields: true
                description: Any JSON, passed to the device.
              encrypted:
                type: boolean
                description: Whether the image is encrypted for a trusted execution
                  environment.
              kbsResourcePath:
                type: string
                description: Where the key broker keeps an encrypted image's key.
              halStoragePath:
                type: string
                description: Where the device keeps the guest's hardware-layer storage.
              monitoringProfile:
                type: object
                description: What the device measures while the task runs.
                properties:
                  enabled:
                    type: boolean
                    description: Whether to measure at all.
                  interval:
                    type: string
                    description: The time between samples; 10s if not given.
                  collectCpu:
                    type: boolean
                    description: Whether to measure CPU use.
                  collectMemory:
                    type: boolean
                    description: Whether to measure memory use.
                  collectDiskIo:
                    type: boolean
                    description: Whether to measure disk traffic.
                  collectThreads:
                    type: boolean
                    description: Whether to count threads.
                  collectFileDescriptors:
                    type: boolean
                    description: Whether to count open files.
                  exportToMqtt:
                    type: boolean
                    description: Whether to send the samples to the operator.
                  retainHistory:
                    type: boolean
                    description: Whether the device keeps earlier samples.
                  historySize:
                    type: integer
                    format: int64
                    description: How many samples it keeps.
              training:
                type: object
                description: Set by a TrainingRound.
                properties:
                  modelRef:
                    type: string
                    description: The global model.
                  evaluate:
                    type: boolean
                    description: Whether to measure the model, and not to train it.
                  int8:
                    type: object
                    description: Set if the update is to be compressed.
                    properties:
                      stateRef:
                        type: string
                        description: The aggregator's state, which says which of the
                          device's updates was used last.
                      buffers:
                        type: array
                        items:
                          type: string
                        description: The job's name patterns for buffers, which are
                          not rounded.
                  app:
                    type: string
                    enum:
                    - flower
                    - trainer
                    description: Set if imageUrl is a signed Python app. For a Flower
                      app, modelRef is a message's content.
                  privacy:
                    type: object
                    description: Set in a private round.
                    properties:
                      differential:
                        type: boolean
                        description: Whether the round has differential privacy.
                      frozen:
                        type: array
                        items:
                          type: string
                        description: The job's name patterns for tensors that are
                          not sent.
                      buffers:
                        type: array
                        items:
                          type: string
                        description: The job's name patterns for buffers.
                      request:
                        type: string
                        description: For a stage of secure aggregation, its request
                          as JSON. It holds no secret.
                required:
                - modelRef
            required:
            - name
            x-kubernetes-validations:
            - rule: has(self.file) || has(self.imageUrl) || has(self.training)
              message: 'a task needs a module: file or imageUrl'
          status:
            type: object
            description: The task's observed state.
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
                - pending
                - scheduled
                - running
                - completed
                - failed
                - skipped
                - interrupted
                description: pending, then running, then completed, failed or interrupted;
                  or else skipped.
                default: pending
              attempt:
                type: integer
                format: int64
                description: How many times the task has been started.
              assignedProplet:
                type: string
                description: The device that was given the latest attempt.
              entityId:
                type: string
                description: That device's id in messages.
              propletName:
                type: string
                description: The name of that device's Proplet.
              results:
                x-kubernetes-preserve-unknown-fields: true
                description: What the guest returned or printed. For a broadcast,
                  that of each Proplet by name.
              resultsRef:
                type: string
                description: 'In place of results: where the payload store keeps a
                  large result.'
              moduleRef:
                type: string
                description: Where the payload store keeps what imageUrl named at
                  the latest attempt.
              model:
                type: object
                description: The version of the spec's modelRef that this run has
                  fixed.
                properties:
                  name:
                    type: string
                    description: The Model.
                  version:
                    type: integer
                    format: int64
                    description: The version's number.
                  ref:
                    type: string
                    description: Where the payload store keeps it.
                required:
                - name
                - version
                - ref
              devices:
                type: array
                items:
                  type: object
                  description: One of the devices that a broadcast runs on.
                  properties:
                    proplet:
                      type: string
                      description: The Proplet's name.
                    task:
                      type: string
                      description: The Task that runs there, and holds the full result
                        or error.
                    phase:
                      type: string
                      enum:
                      - pending
                      - scheduled
                      - running
                      - completed
                      - failed
                      - skipped
                      - interrupted
                      description: That task's phase, once it has ended.
                    error:
                      type: string
                      description: The beginning of its error.
                  required:
                  - proplet
                  - task
                description: Where a broadcast runs, and how it went there.
              batchJob:
                type: string
                description: The batch Job that runs the latest attempt, if no device
                  does.
              retries:
                type: integer
                format: int64
                description: How many times this run has been tried again.
              retryAt:
                type: string
                format: date-time
                description: When the next try is due.
              lastRun:
                type: object
                description: How a recurring task's run before this one ended.
                properties:
                  phase:
                    type: string
                    enum:
                    - pending
                    - scheduled
                    - running
                    - completed
                    - failed
                    - skipped
                    - interrupted
                    description: Its final phase.
                  finishedAt:
                    type: string
                    format: date-time
                    description: When it ended.
                  results:
                    x-kubernetes-preserve-unknown-fields: true
                    description: Its result.
                  resultsRef:
                    type: string
                    description: The reference of its result, if that is in the payload
                      store.
                  error:
                    type: string
                    description: Its error, if it failed.
                required:
                - phase
              recentRuns:
                type: array
                items:
                  type: object
                  description: An earlier run of a recurring task, without its result.
                  properties:
                    phase:
                      type: string
                      enum:
                      - pending
                      - scheduled
                      - running
                      - completed
                      - failed
                      - skipped
                      - interrupted
                      description: Its final phase.
                    startedAt:
                      type: string
                      format: date-time
                      description: When its last attempt was assigned.
                    finishedAt:
                      type: string
                      format: date-time
                      description: When it ended.
                    error:
                      type: string
                      description: The beginning and end of its error.
                  required:
                  - phase
                description: Up to ten runs before this one, the latest first.
              schedule:
                type: string
                description: The schedule and time zone from which nextRun was computed.
              error:
                type: string
                description: Why the task failed or was interrupted.
              createdAt:
                type: string
                format: date-time
                description: When the task was created.
              updatedAt:
                type: string
                format: date-time
                description: When the phase last changed.
              startedAt:
                type: string
                format: date-time
                description: When the latest attempt was assigned.
              finishedAt:
                type: string
                format: date-time
                description: When it ended.
              nextRun:
                type: string
                format: date-time
                description: When the task is next due.
              latestMetrics:
                type: object
                description: The guest's latest resource usage.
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
              transfer:
                type: object
                description: The attempt's latest transfer that took more than a few
                  seconds.
                properties:
                  direction:
                    type: string
                    enum:
                    - Download
                    - Upload
                    description: Which way it moves, as the device sees it.
                  bytes:
                    type: integer
                    format: int64
                    description: How much has arrived.
                  totalBytes:
                    type: integer
                    format: int64
                    description: Its size.
                  lastProgressTime:
                    type: string
                    format: date-time
                    description: When more of it last arrived.
                required:
                - direction
                - bytes
                - totalBytes
                - lastProgressTime
              installEndTime:
                type: string
                format: date-time
                description: When the device had installed the app's dependencies,
                  or at the latest will have. Deadlines count from then.
              timing:
                type: object
                description: How long a round's training took.
                properties:
                  totalSeconds:
                    type: number
                    description: From its assignment until its update was in the payload
                      store.
                  fetchSeconds:
                    type: number
                    description: For the device to get the model and the module.
                  trainSeconds:
                    type: number
                    description: For the trainer or guest to run, without any wait
                      for a worker.
                  sendSeconds:
                    type: number
                    description: The time in which the device did not have the task.
                      Most of it is the upload.
                required:
                - totalSeconds
          apiVersion:
            type: string
          kind:
            type: string
        required:
        - spec
