# Written by `make chart` from the domains' declarations.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: trainingrounds.propeller.propeller.abstractmachines.fr
spec:
  group: propeller.propeller.abstractmachines.fr
  names:
    kind: TrainingRound
    listKind: TrainingRoundList
    plural: trainingrounds
    singular: traininground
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
    - name: Job
      jsonPath: .spec.federatedJobRef.name
      type: string
    - name: Updates
      jsonPath: .status.updatesReceived
      type: integer
    - name: Required
      jsonPath: .status.updatesRequired
      type: integer
    - name: Age
      jsonPath: .metadata.creationTimestamp
      type: date
    schema:
      openAPIV3Schema:
        type: object
        description: 'One round of a FederatedJob: train on the devices, aggregate,
          evaluate.'
        properties:
          metadata:
            type: object
          spec:
            type: object
            description: Who trains which model.
            properties:
              modelRef:
                type: string
                description: 'The model to start from: model/NAME or model/NAME@3,
                  a farshore:// reference, or any text for the guest to interpret.'
              taskWasmImage:
                type: string
                description: The training guest, as a Task's imageUrl. Without it
                  or app, agents use --trainer.
              app:
                type: string
                description: 'Python code to bring to the devices: what farshore app
                  pack prints, or for farshore run a local .py file or folder. A device
                  runs it only if its owner trusts it.'
              imagePullSecrets:
                type: array
                items:
                  type: object
                  description: An object in the same namespace.
                  properties:
                    name:
                      type: string
                      description: Its name.
                description: For a registry that wants a login.
              kOfN:
                type: integer
                format: int64
                description: 'How many good updates end a round. If not given: all
                  participants'', or 10 under async.'
              minUpdates:
                x-kubernetes-int-or-string: true
                description: 'How many are enough at the timeout, or when no more
                  can come: a number, or a share of those that end a round at once,
                  such as 60%. With it, a round takes only devices that are ready.'
              timeoutSeconds:
                type: integer
                format: int64
                minimum: 0
                maximum: 2147483647
                description: How long a round may wait for them, or under async each
                  task may take; 0 is for ever.
              hyperparams:
                x-kubernetes-preserve-unknown-fields: true
                description: Any JSON, given to the guest as HYPERPARAMS.
              env:
                type: object
                additionalProperties:
                  type: string
                description: More of the guest's environment. A Python trainer gets
                  it as env in its config.
              aggregator:
                type: object
                description: How the updates become one model.
                properties:
                  algorithm:
                    type: string
                    description: fedavg, fedavgm, fedadam, median or trimmed-mean.
                    default: fedavg
                  config:
                    x-kubernetes-preserve-unknown-fields: true
                    description: The algorithm's settings.
                  buffers:
                    type: array
                    items:
                      type: string
                      maxLength: 256
                    maxItems: 64
                    description: Name patterns, such as *.ema_*, of more tensors that
                      are not trained. They are averaged by samples, with no optimizer
                      or clipping, as running statistics and integers always are.
                  maxSamples:
                    type: integer
                    format: int64
                    minimum: 1
                    description: A device that reports more samples is weighted as
                      if it had this many.
              compression:
                type: string
                enum:
                - int8
                - none
                description: With int8, devices send differences at 8 bits, and add
                  what that loses to their next.
              evaluate:
                type: boolean
                description: Whether devices measure each new model. By default, if
                  they run Python with no privacy.
              retainModel:
                type: boolean
                description: Whether the final model stays in the payload store when
                  nothing refers to it any more.
              privacy:
                type: object
                description: What protects the devices' data.
                properties:
                  differential:
                    type: object
                    description: Noise on each round's sum, with an account.
                    properties:
                      noiseMultiplier:
                        type: number
                        minimum: 0.01
                        maximum: 1000000.0
                        description: The deviation of the noise in each weight of
                          a round's sum, as a multiple of clipNorm.
                      clipNorm:
                        type: number
                        minimum: 1.0e-12
                        maximum: 1000000000000.0
                        description: Each update's step is scaled down to this Euclidean
                          norm.
                      delta:
                        type: number
                        minimum: 1.0e-30
                        maximum: 0.1
                        description: The chance that the bound epsilon does not hold.
                          Keep it well below 1 over the devices.
                      maxEpsilon:
                        type: number
                        minimum: 1.0e-06
                        description: The job stops before it would spend more.
                      samplingRate:
                        type: number
                        minimum: 1.0e-06
                        maximum: 1
                        description: The chance with which each round draws each device,
                          in secret.
                        default: 1
                    required:
                    - noiseMultiplier
                    - clipNorm
                    - delta
                  secureAggregation:
                    type: object
                    description: Masks on each update, which cancel only in the sum.
                    properties:
                      minParticipants:
                        type: integer
                        format: int64
                        minimum: 2
                        maximum: 200
                        description: No sum of fewer devices is revealed.
                        default: 3
                      maxWeight:
                        type: integer
                        format: int64
                        minimum: 1
                        maximum: 2000000
                        description: A device with more samples is weighted as if
                          it had this many.
                        default: 100000
                      maxValue:
                        type: number
                        minimum: 1.0e-12
                        maximum: 1000000000000.0
                        description: The bound on each weight's step, times the device's
                          samples over maxWeight.
                        default: 0.25
                  frozen:
                    type: array
                    items:
                      type: string
                      maxLength: 256
                    maxItems: 64
                    description: Name patterns of the tensors that are not trained.
                      They are neither sent nor noised.
              roundId:
                type: string
                description: round-N, given to the guest as ROUND_ID.
              federatedJobRef:
                type: object
                description: The job that the round belongs to.
                properties:
                  name:
                    type: string
                    description: Its name.
              participants:
                type: array
                items:
                  type: string
                maxItems: 1000
                description: The names of the Proplets that take part. An asynchronous
                  round has none.
              population:
                type: integer
                format: int64
                description: Under differential privacy, how many devices the participants
                  were drawn from.
              step:
                type: object
                description: If given, the round only delivers these messages, and
                  gathers the replies.
                properties:
                  fingerprint:
                    type: string
                    description: A digest of them all.
                  messages:
                    type: object
                    additionalProperties:
                      type: object
                      description: A ServerApp's message to one device.
                      properties:
                        contentRef:
                          type: string
                          description: Where the payload store keeps its records.
                        envelope:
                          type: string
                          description: Its type and other metadata, as JSON.
                      required:
                      - contentRef
                      - envelope
                    description: The messages, by Proplet.
                  opensRound:
                    type: boolean
                    description: Whether it is the first training step of one of the
                      app's rounds.
                required:
                - fingerprint
                - messages
              maxStaleness:
                type: integer
                format: int64
                minimum: 0
                maximum: 2147483647
                description: If given, the round is asynchronous, and takes the next
                  updates of its job's tasks.
              experimentId:
                type: string
                description: The job's experimentId.
              optimizerStateRef:
                type: string
                description: What the aggregator carried out of the round before.
            required:
            - modelRef
            - roundId
            - federatedJobRef
            - participants
          status:
            type: object
            description: The round's observed state.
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
                - Pending
                - Running
                - Aggregating
                - Completed
                - Failed
                description: Running until enough updates are in, then Aggregating,
                  which includes the evaluation.
                default: Pending
              startTime:
                type: string
                format: date-time
                description: When the round started.
              finishedStages:
                type: integer
                format: int64
                description: How many stages of secure aggregation are over, of keys,
                  shares and input.
              stageTime:
                type: string
                format: date-time
                description: When the present one began.
              progressTime:
                type: string
                format: date-time
                description: In a round of over 20, when the participants were last
                  brought up to date.
              aggregationTime:
                type: string
                format: date-time
                description: When its model was stored.
              endTime:
                type: string
                format: date-time
                description: When it ended.
              updatesReceived:
                type: integer
                format: int64
                description: How many good updates have come.
              updatesRequired:
                type: integer
                format: int64
                description: How many are needed.
              aggregatedModelRef:
                type: string
                description: The new global model.
              optimizerStateRef:
                type: string
                description: What the aggregator carries into the next round.
              deviceMetricsRef:
                type: string
                description: Where the payload store keeps what each device reported
                  of its training, besides loss.
              participants:
                type: array
                items:
                  type: object
                  description: One device's part in the round.
                  properties:
                    propletId:
                      type: string
                      description: The name of its Proplet.
                    taskRef:
                      type: object
                      description: The Task that trains there.
                      properties:
                        apiVersion:
                          type: string
                          description: Its group and version.
                        kind:
                          type: string
                          description: Its kind.
                        namespace:
                          type: string
                          description: Its namespace.
                        name:
                          type: string
                          description: Its name.
                        uid:
                          type: string
                          description: Its UID, which distinguishes it from other
                            objects of that name.
                        resourceVersion:
                          type: string
                          description: Not used.
                        fieldPath:
                          type: string
                          description: Not used.
                    status:
                      type: string
                      description: Pending, Running, Completed, Failed, Rejected,
                        Stopped, Stale, or Skipped (no samples).
                    updateReceived:
                      type: boolean
                      description: Whether a good update has come.
                    message:
                      type: string
                      description: What it waits for, or why it was left out.
                    updateRef:
                      type: string
                      description: Where the payload store keeps its update.
                    layout:
                      type: string
                      description: A hash of the names and shapes in its update.
                    samples:
                      type: integer
                      format: int64
                      description: How many samples it trained on.
                    loss:
                      type: number
                      description: The loss that it reported of its training.
                    trainerDigest:
                      type: string
                      description: The digest of the trainer or module that made its
                        update.
                    timing:
                      type: object
                      description: How long its task took.
                      properties:
                        totalSeconds:
                          type: number
                          description: From its assignment until its update was in
                            the payload store.
                        fetchSeconds:
                          type: number
                          description: For the device to get the model and the module.
                        trainSeconds:
                          type: number
                          description: For the trainer or guest to run, without any
                            wait for a worker.
                        sendSeconds:
                          type: number
                          description: The time in which the device did not have the
                            task. Most of it is the upload.
                      required:
                      - totalSeconds
                    modelRef:
                      type: string
                      description: In an asynchronous round, the model that it was
                        trained from.
                    staleness:
                      type: integer
                      format: int64
                      description: How many rounds older that is than the round's
                        own model.
                    finishedStages:
                      type: integer
                      format: int64
                      description: How many of the two stages before training it has
                        finished, under secure aggregation.
                  required:
                  - propletId
                description: Each device's part.
              measures:
                type: object
                description: How good the new model is.
                properties:
                  loss:
                    type: number
                    description: The loss on the data that the devices hold out.
                  accuracy:
                    type: number
                    description: The accuracy on the same data, from 0 to 1.
                  trainLoss:
                    type: number
                    description: What the devices reported of their own training.
                  evaluationError:
                    type: string
                    description: How many evaluations failed, and so are missing from
                      loss and accuracy, and why one did.
                  notEvaluated:
                    type: string
                    description: The devices whose update was used, but whose evaluation
                      is missing or has no samples.
                  metrics:
                    type: array
                    items:
                      type: object
                      description: A number that the devices reported.
                      properties:
                        stage:
                          type: string
                          enum:
                          - evaluate
                          - train
                          description: Whether train or evaluate returned it.
                        name:
                          type: string
                          description: Its name there.
                        value:
                          type: number
                          description: The mean, weighted by samples. It is absent
                            if no device gave a finite number.
                        devices:
                          type: integer
                          format: int64
                          description: How many devices the mean covers.
                        samples:
                          type: integer
                          format: int64
                          description: How many samples they have.
                        leftOut:
                          type: string
                          description: The devices that answered in this stage, but
                            without a finite number of this name.
                      required:
                      - stage
                      - name
                      - devices
                      - samples
                    description: Every number that train and evaluate returned.
              buffers:
                type: array
                items:
                  type: string
                description: The first 200 of the tensors that were averaged with
                  no optimizer or clipping.
              bufferCount:
                type: integer
                format: int64
                description: How many such tensors there are.
              warnings:
                type: array
                items:
                  type: object
                  description: Something that did not stop the training, but may have
                    affected the result.
                  properties:
                    reason:
                      type: string
                      description: The cause, as a word for programs.
                    message:
                      type: string
                      description: The cause, as a sentence for people.
                  required:
                  - reason
                  - message
                description: What may have affected the result. Only the latest of
                  each reason is kept.
          apiVersion:
            type: string
          kind:
            type: string
        required:
        - spec
  - name: v1alpha1
    served: true
    storage: false
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Phase
      jsonPath: .status.phase
      type: string
    - name: Job
      jsonPath: .spec.federatedJobRef.name
      type: string
    - name: Updates
      jsonPath: .status.updatesReceived
      type: integer
    - name: Required
      jsonPath: .status.updatesRequired
      type: integer
    - name: Age
      jsonPath: .metadata.creationTimestamp
      type: date
    schema:
      openAPIV3Schema:
        type: object
        description: 'One round of a FederatedJob: train on the devices, aggregate,
          evaluate.'
        properties:
          metadata:
            type: object
          spec:
            type: object
            description: Who trains which model.
            properties:
              modelRef:
                type: string
                description: 'The model to start from: model/NAME or model/NAME@3,
                  a farshore:// reference, or any text for the guest to interpret.'
              taskWasmImage:
                type: string
                description: The training guest, as a Task's imageUrl. Without it
                  or app, agents use --trainer.
              app:
                type: string
                description: 'Python code to bring to the devices: what farshore app
                  pack prints, or for farshore run a local .py file or folder. A device
                  runs it only if its owner trusts it.'
              imagePullSecrets:
                type: array
                items:
                  type: object
                  description: An object in the same namespace.
                  properties:
                    name:
                      type: string
                      description: Its name.
                description: For a registry that wants a login.
              kOfN:
                type: integer
                format: int64
                description: 'How many good updates end a round. If not given: all
                  participants'', or 10 under async.'
              minUpdates:
                x-kubernetes-int-or-string: true
                description: 'How many are enough at the timeout, or when no more
                  can come: a number, or a share of those that end a round at once,
                  such as 60%. With it, a round takes only devices that are ready.'
              timeoutSeconds:
                type: integer
                format: int64
                minimum: 0
                maximum: 2147483647
                description: How long a round may wait for them, or under async each
                  task may take; 0 is for ever.
              hyperparams:
                x-kubernetes-preserve-unknown-fields: true
                description: Any JSON, given to the guest as HYPERPARAMS.
              env:
                type: object
                additionalProperties:
                  type: string
                description: More of the guest's environment. A Python trainer gets
                  it as env in its config.
              aggregator:
                type: object
                description: How the updates become one model.
                properties:
                  algorithm:
                    type: string
                    description: fedavg, fedavgm, fedadam, median or trimmed-mean.
                    default: fedavg
                  config:
                    x-kubernetes-preserve-unknown-fields: true
                    description: The algorithm's settings.
                  buffers:
                    type: array
                    items:
                      type: string
                      maxLength: 256
                    maxItems: 64
                    description: Name patterns, such as *.ema_*, of more tensors that
                      are not trained. They are averaged by samples, with no optimizer
                      or clipping, as running statistics and integers always are.
                  maxSamples:
                    type: integer
                    format: int64
                    minimum: 1
                    description: A device that reports more samples is weighted as
                      if it had this many.
              compression:
                type: string
                enum:
                - int8
                - none
                description: With int8, devices send differences at 8 bits, and add
                  what that loses to their next.
              evaluate:
                type: boolean
                description: Whether devices measure each new model. By default, if
                  they run Python with no privacy.
              retainModel:
                type: boolean
                description: Whether the final model stays in the payload store when
                  nothing refers to it any more.
              privacy:
                type: object
                description: What protects the devices' data.
                properties:
                  differential:
                    type: object
                    description: Noise on each round's sum, with an account.
                    properties:
                      noiseMultiplier:
                        type: number
                        minimum: 0.01
                        maximum: 1000000.0
                        description: The deviation of the noise in each weight of
                          a round's sum, as a multiple of clipNorm.
                      clipNorm:
                        type: number
                        minimum: 1.0e-12
                        maximum: 1000000000000.0
                        description: Each update's step is scaled down to this Euclidean
                          norm.
                      delta:
                        type: number
                        minimum: 1.0e-30
                        maximum: 0.1
                        description: The chance that the bound epsilon does not hold.
                          Keep it well below 1 over the devices.
                      maxEpsilon:
                        type: number
                        minimum: 1.0e-06
                        description: The job stops before it would spend more.
                      samplingRate:
                        type: number
                        minimum: 1.0e-06
                        maximum: 1
                        description: The chance with which each round draws each device,
                          in secret.
                        default: 1
                    required:
                    - noiseMultiplier
                    - clipNorm
                    - delta
                  secureAggregation:
                    type: object
                    description: Masks on each update, which cancel only in the sum.
                    properties:
                      minParticipants:
                        type: integer
                        format: int64
                        minimum: 2
                        maximum: 200
                        description: No sum of fewer devices is revealed.
                        default: 3
                      maxWeight:
                        type: integer
                        format: int64
                        minimum: 1
                        maximum: 2000000
                        description: A device with more samples is weighted as if
                          it had this many.
                        default: 100000
                      maxValue:
                        type: number
                        minimum: 1.0e-12
                        maximum: 1000000000000.0
                        description: The bound on each weight's step, times the device's
                          samples over maxWeight.
                        default: 0.25
                  frozen:
                    type: array
                    items:
                      type: string
                      maxLength: 256
                    maxItems: 64
                    description: Name patterns of the tensors that are not trained.
                      They are neither sent nor noised.
              roundId:
                type: string
                description: round-N, given to the guest as ROUND_ID.
              federatedJobRef:
                type: object
                description: The job that the round belongs to.
                properties:
                  name:
                    type: string
                    description: Its name.
              participants:
                type: array
                items:
                  type: string
                maxItems: 1000
                description: The names of the Proplets that take part. An asynchronous
                  round has none.
              population:
                type: integer
                format: int64
                description: Under differential privacy, how many devices the participants
                  were drawn from.
              step:
                type: object
                description: If given, the round only delivers these messages, and
                  gathers the replies.
                properties:
                  fingerprint:
                    type: string
                    description: A digest of them all.
                  messages:
                    type: object
                    additionalProperties:
                      type: object
                      description: A ServerApp's message to one device.
                      properties:
                        contentRef:
                          type: string
                          description: Where the payload store keeps its records.
                        envelope:
                          type: string
                          description: Its type and other metadata, as JSON.
                      required:
                      - contentRef
                      - envelope
                    description: The messages, by Proplet.
                  opensRound:
                    type: boolean
                    description: Whether it is the first training step of one of the
                      app's rounds.
                required:
                - fingerprint
                - messages
              maxStaleness:
                type: integer
                format: int64
                minimum: 0
                maximum: 2147483647
                description: If given, the round is asynchronous, and takes the next
                  updates of its job's tasks.
              experimentId:
                type: string
                description: The job's experimentId.
              optimizerStateRef:
                type: string
                description: What the aggregator carried out of the round before.
            required:
            - modelRef
            - roundId
            - federatedJobRef
            - participants
          status:
            type: object
            description: The round's observed state.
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
                - Pending
                - Running
                - Aggregating
                - Completed
                - Failed
                description: Running until enough updates are in, then Aggregating,
                  which includes the evaluation.
                default: Pending
              startTime:
                type: string
                format: date-time
                description: When the round started.
              finishedStages:
                type: integer
                format: int64
                description: How many stages of secure aggregation are over, of keys,
                  shares and input.
              stageTime:
                type: string
                format: date-time
                description: When the present one began.
              progressTime:
                type: string
                format: date-time
                description: In a round of over 20, when the participants were last
                  brought up to date.
              aggregationTime:
                type: string
                format: date-time
                description: When its model was stored.
              endTime:
                type: string
                format: date-time
                description: When it ended.
              updatesReceived:
                type: integer
                format: int64
                description: How many good updates have come.
              updatesRequired:
                type: integer
                format: int64
                description: How many are needed.
              aggregatedModelRef:
                type: string
                description: The new global model.
              optimizerStateRef:
                type: string
                description: What the aggregator carries into the next round.
              deviceMetricsRef:
                type: string
                description: Where the payload store keeps what each device reported
                  of its training, besides loss.
              participants:
                type: array
                items:
                  type: object
                  description: One device's part in the round.
                  properties:
                    propletId:
                      type: string
                      description: The name of its Proplet.
                    taskRef:
                      type: object
                      description: The Task that trains there.
                      properties:
                        apiVersion:
                          type: string
                          description: Its group and version.
                        kind:
                          type: string
                          description: Its kind.
                        namespace:
                          type: string
                          description: Its namespace.
                        name:
                          type: string
                          description: Its name.
                        uid:
                          type: string
                          description: Its UID, which distinguishes it from other
                            objects of that name.
                        resourceVersion:
                          type: string
                          description: Not used.
                        fieldPath:
                          type: string
                          description: Not used.
                    status:
                      type: string
                      description: Pending, Running, Completed, Failed, Rejected,
                        Stopped, Stale, or Skipped (no samples).
                    updateReceived:
                      type: boolean
                      description: Whether a good update has come.
                    message:
                      type: string
                      description: What it waits for, or why it was left out.
                    updateRef:
                      type: string
                      description: Where the payload store keeps its update.
                    layout:
                      type: string
                      description: A hash of the names and shapes in its update.
                    samples:
                      type: integer
                      format: int64
                      description: How many samples it trained on.
                    loss:
                      type: number
                      description: The loss that it reported of its training.
                    trainerDigest:
                      type: string
                      description: The digest of the trainer or module that made its
                        update.
                    timing:
                      type: object
                      description: How long its task took.
                      properties:
                        totalSeconds:
                          type: number
                          description: From its assignment until its update was in
                            the payload store.
                        fetchSeconds:
                          type: number
                          description: For the device to get the model and the module.
                        trainSeconds:
                          type: number
                          description: For the trainer or guest to run, without any
                            wait for a worker.
                        sendSeconds:
                          type: number
                          description: The time in which the device did not have the
                            task. Most of it is the upload.
                      required:
                      - totalSeconds
                    modelRef:
                      type: string
                      description: In an asynchronous round, the model that it was
                        trained from.
                    staleness:
                      type: integer
                      format: int64
                      description: How many rounds older that is than the round's
                        own model.
                    finishedStages:
                      type: integer
                      format: int64
                      description: How many of the two stages before training it has
                        finished, under secure aggregation.
                  required:
                  - propletId
                description: Each device's part.
              measures:
                type: object
                description: How good the new model is.
                properties:
                  loss:
                    type: number
                    description: The loss on the data that the devices hold out.
                  accuracy:
                    type: number
                    description: The accuracy on the same data, from 0 to 1.
                  trainLoss:
                    type: number
                    description: What the devices reported of their own training.
                  evaluationError:
                    type: string
                    description: How many evaluations failed, and so are missing from
                      loss and accuracy, and why one did.
                  notEvaluated:
                    type: string
                    description: The devices whose update was used, but whose evaluation
                      is missing or has no samples.
                  metrics:
                    type: array
                    items:
                      type: object
                      description: A number that the devices reported.
                      properties:
                        stage:
                          type: string
                          enum:
                          - evaluate
                          - train
                          description: Whether train or evaluate returned it.
                        name:
                          type: string
                          description: Its name there.
                        value:
                          type: number
                          description: The mean, weighted by samples. It is absent
                            if no device gave a finite number.
                        devices:
                          type: integer
                          format: int64
                          description: How many devices the mean covers.
                        samples:
                          type: integer
                          format: int64
                          description: How many samples they have.
                        leftOut:
                          type: string
                          description: The devices that answered in this stage, but
                            without a finite number of this name.
                      required:
                      - stage
                      - name
                      - devices
                      - samples
                    description: Every number that train and evaluate returned.
              buffers:
                type: array
                items:
                  type: string
                description: The first 200 of the tensors that were averaged with
                  no optimizer or clipping.
              bufferCount:
                type: integer
                format: int64
                description: How many such tensors there are.
              warnings:
                type: array
                items:
                  type: object
                  description: Something that did not stop the training, but may have
                    affected the result.
                  properties:
                    reason:
                      type: string
                      description: The cause, as a word for programs.
                    message:
                      type: string
                      description: The cause, as a sentence for people.
                  required:
                  - reason
                  - message
                description: What may have affected the result. Only the latest of
                  each reason is kept.
          apiVersion:
            type: string
          kind:
            type: string
        required:
        - spec
