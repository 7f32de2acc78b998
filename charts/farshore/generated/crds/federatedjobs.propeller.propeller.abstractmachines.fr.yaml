# Written by `make chart` from the domains' declarations.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: federatedjobs.propeller.propeller.abstractmachines.fr
spec:
  group: propeller.propeller.abstractmachines.fr
  names:
    kind: FederatedJob
    listKind: FederatedJobList
    plural: federatedjobs
    singular: federatedjob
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
    - name: Current Round
      jsonPath: .status.currentRound
      type: integer
    - name: Completed Rounds
      jsonPath: .status.completedRounds
      type: integer
    - name: Age
      jsonPath: .metadata.creationTimestamp
      type: date
    schema:
      openAPIV3Schema:
        type: object
        description: Trains one model in rounds, on data that stays on the devices.
        properties:
          metadata:
            type: object
          spec:
            type: object
            description: What to train, where and for how long.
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
              experimentId:
                type: string
                description: A caption, given to the guest as FL_JOB_ID.
              rounds:
                type: object
                description: How many rounds there are.
                properties:
                  total:
                    type: integer
                    format: int64
                    description: Their number. Raising it continues a job that has
                      completed or failed.
                  strategy:
                    type: string
                    description: sequential, the default; or async, in which devices
                      do not wait for each other.
                  maxStaleness:
                    type: integer
                    format: int64
                    minimum: 0
                    maximum: 2147483647
                    description: Under async, an update that is more rounds old than
                      this is dropped; 50 if not given.
                  backoffLimit:
                    type: integer
                    format: int64
                    minimum: 0
                    maximum: 2147483647
                    description: 'How often a round with too few updates is tried
                      again. If not given: 6 times with minUpdates or under async,
                      and otherwise never.'
                required:
                - total
              flower:
                type: object
                description: Given if app is a Flower app. Its ServerApp then decides
                  the rounds, and hyperparams overrides its run config.
                properties:
                  serverImage:
                    type: string
                    description: An image with Farshore and all that the app needs.
                      Without it, the operator's own is used, and the app's dependencies
                      are installed as it starts.
                  serverUser:
                    type: integer
                    format: int64
                    minimum: 1
                    maximum: 2147483647
                    description: The user id of its pod, for an image that would run
                      as root.
                  serverResources:
                    x-kubernetes-preserve-unknown-fields: true
                    description: The requests and limits of its container.
              participants:
                type: array
                items:
                  type: object
                  description: A device that takes part.
                  properties:
                    propletId:
                      type: string
                      description: The name of its Proplet.
                  required:
                  - propletId
                maxItems: 1000
                description: The devices that take part.
              participantSelector:
                type: object
                description: 'In place of participants: each round takes the running
                  Proplets that match.'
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
              participantsPerRound:
                type: integer
                format: int64
                minimum: 1
                maximum: 1000
                description: How many participants each round samples, or async keeps
                  busy; all if not given.
              publish:
                type: string
                description: The Model that gets the final model as a new version,
                  each time that the job completes.
              seed:
                type: integer
                format: int64
                description: Decides the samples.
              roundsHistoryLimit:
                type: integer
                format: int64
                minimum: 1
                description: How many finished TrainingRounds, with their tasks and
                  models, are kept.
                default: 10
            required:
            - modelRef
            - experimentId
            - rounds
          status:
            type: object
            description: The training's observed state.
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
                - Completed
                - Failed
                description: Running until the last round has completed, or one has
                  failed.
                default: Pending
              currentRound:
                type: integer
                format: int64
                description: The round under way, from 1.
              completedRounds:
                type: integer
                format: int64
                description: How many have completed.
              roundRetries:
                type: integer
                format: int64
                description: How many times the round under way has been tried again.
              appRef:
                type: string
                description: The app that the devices are given, with its digest.
              flower:
                type: object
                description: How far a Flower app has come.
                properties:
                  nodes:
                    type: array
                    items:
                      type: string
                    description: Its Proplets, in the order of their partition-id.
                      They are fixed when it starts.
                  attempt:
                    type: integer
                    format: int64
                    description: How many times the job has been retried.
                  journal:
                    type: array
                    items:
                      type: string
                    description: For each finished step, the digest of the payload
                      that lists its replies.
                  logRef:
                    type: string
                    description: Where the payload store keeps the end of the ServerApp's
                      log.
                required:
                - nodes
              privacy:
                type: object
                description: The account of a job with differential privacy.
                properties:
                  epsilon:
                    type: number
                    description: What the job has spent so far.
                  delta:
                    type: number
                    description: The delta at which epsilon holds.
                  epsilonWithoutSampling:
                    type: number
                    description: 'Where devices are sampled: the bound against whoever
                      sees who took part.'
                  covers:
                    type: string
                    description: What these figures protect, and against whom.
                  population:
                    type: integer
                    format: int64
                    description: How many devices the job fixed when it started.
                  populationRef:
                    type: string
                    description: Where the payload store keeps their names.
                  charges:
                    type: array
                    items:
                      type: object
                      description: Rounds whose noise has been paid for.
                      properties:
                        noiseMultiplier:
                          type: number
                          description: Their noiseMultiplier.
                        samplingRate:
                          type: number
                          description: Their samplingRate.
                        rounds:
                          type: integer
                          format: int64
                          description: How many they are, with those that failed afterwards.
                      required:
                      - noiseMultiplier
                      - samplingRate
                      - rounds
                    description: What epsilon is computed from.
                  chargedRound:
                    type: string
                    description: The UID and generation of the last round that was
                      charged.
                  spentAtGeneration:
                    type: integer
                    format: int64
                    description: The generation of the spec under whose maxEpsilon
                      the job has stopped.
                required:
                - population
                - populationRef
              model:
                type: object
                description: The version that the job has fixed, if its modelRef names
                  a Model.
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
              published:
                type: string
                description: The version that its final model became, as NAME@VERSION.
              initialModelRef:
                type: string
                description: The stored model that round 1 started from.
              aggregatedModelRef:
                type: string
                description: The latest global model.
              optimizerStateRef:
                type: string
                description: What the aggregator carries from round to round.
              participants:
                type: array
                items:
                  type: object
                  description: A participant of the current round.
                  properties:
                    propletId:
                      type: string
                      description: The name of its Proplet.
                    status:
                      type: string
                      description: Pending, Running, Completed, Failed, Rejected,
                        Stopped, Stale, or Skipped (no samples).
                    lastUpdate:
                      type: string
                      format: date-time
                      description: When its latest good update came.
                    message:
                      type: string
                      description: What it waits for, or why it was left out.
                    trainerDigest:
                      type: string
                      description: The digest of the trainer or module that made its
                        update.
                  required:
                  - propletId
                description: The participants of the current round.
              rounds:
                type: array
                items:
                  type: object
                  description: A finished round.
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
                      description: How many evaluations failed, and so are missing
                        from loss and accuracy, and why one did.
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
                            description: The devices that answered in this stage,
                              but without a finite number of this name.
                        required:
                        - stage
                        - name
                        - devices
                        - samples
                      description: Every number that train and evaluate returned.
                    round:
                      type: integer
                      format: int64
                      description: Its number, from 1.
                    participants:
                      type: integer
                      format: int64
                      description: How many updates were aggregated.
                    samples:
                      type: integer
                      format: int64
                      description: How many samples they were trained on.
                    durationSeconds:
                      type: number
                      description: How long it took.
                    leftOut:
                      type: string
                      description: The participants that failed, had no samples, or
                        whose update was rejected.
                    notAggregated:
                      type: string
                      description: Every participant that the model and the metrics
                        leave out, late ones included.
                    retries:
                      type: integer
                      format: int64
                      description: How many earlier tries had too few updates.
                    meanStaleness:
                      type: number
                      description: Under async, how many rounds old its updates were,
                        on average.
                    staleUpdates:
                      type: integer
                      format: int64
                      description: How many more updates were dropped as older than
                        maxStaleness.
                  required:
                  - round
                  - participants
                  - samples
                  - durationSeconds
                description: The finished rounds. Archived ones are summaries, without
                  their lists of metrics.
              archivedRounds:
                type: integer
                format: int64
                description: How many rounds, from the first, have their whole record
                  in the payload store.
              historyRefs:
                type: array
                items:
                  type: string
                description: Where the store keeps those records. farshore metrics
                  reads them.
              participationRef:
                type: string
                description: Where it keeps each device's share, metrics and times,
                  for farshore metrics --by-device.
              staleUpdates:
                type: integer
                format: int64
                description: How many updates the finished rounds have dropped as
                  older than maxStaleness.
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
              totalRounds:
                type: integer
                format: int64
                description: The spec's rounds.total, as the operator last saw it.
              observedGeneration:
                type: integer
                format: int64
                description: The generation of the spec that the operator last saw.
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
    - name: Current Round
      jsonPath: .status.currentRound
      type: integer
    - name: Completed Rounds
      jsonPath: .status.completedRounds
      type: integer
    - name: Age
      jsonPath: .metadata.creationTimestamp
      type: date
    schema:
      openAPIV3Schema:
        type: object
        description: Trains one model in rounds, on data that stays on the devices.
        properties:
          metadata:
            type: object
          spec:
            type: object
            description: What to train, where and for how long.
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
              experimentId:
                type: string
                description: A caption, given to the guest as FL_JOB_ID.
              rounds:
                type: object
                description: How many rounds there are.
                properties:
                  total:
                    type: integer
                    format: int64
                    description: Their number. Raising it continues a job that has
                      completed or failed.
                  strategy:
                    type: string
                    description: sequential, the default; or async, in which devices
                      do not wait for each other.
                  maxStaleness:
                    type: integer
                    format: int64
                    minimum: 0
                    maximum: 2147483647
                    description: Under async, an update that is more rounds old than
                      this is dropped; 50 if not given.
                  backoffLimit:
                    type: integer
                    format: int64
                    minimum: 0
                    maximum: 2147483647
                    description: 'How often a round with too few updates is tried
                      again. If not given: 6 times with minUpdates or under async,
                      and otherwise never.'
                required:
                - total
              flower:
                type: object
                description: Given if app is a Flower app. Its ServerApp then decides
                  the rounds, and hyperparams overrides its run config.
                properties:
                  serverImage:
                    type: string
                    description: An image with Farshore and all that the app needs.
                      Without it, the operator's own is used, and the app's dependencies
                      are installed as it starts.
                  serverUser:
                    type: integer
                    format: int64
                    minimum: 1
                    maximum: 2147483647
                    description: The user id of its pod, for an image that would run
                      as root.
                  serverResources:
                    x-kubernetes-preserve-unknown-fields: true
                    description: The requests and limits of its container.
              participants:
                type: array
                items:
                  type: object
                  description: A device that takes part.
                  properties:
                    propletId:
                      type: string
                      description: The name of its Proplet.
                  required:
                  - propletId
                maxItems: 1000
                description: The devices that take part.
              participantSelector:
                type: object
                description: 'In place of participants: each round takes the running
                  Proplets that match.'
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
              participantsPerRound:
                type: integer
                format: int64
                minimum: 1
                maximum: 1000
                description: How many participants each round samples, or async keeps
                  busy; all if not given.
              publish:
                type: string
                description: The Model that gets the final model as a new version,
                  each time that the job completes.
              seed:
                type: integer
                format: int64
                description: Decides the samples.
              roundsHistoryLimit:
                type: integer
                format: int64
                minimum: 1
                description: How many finished TrainingRounds, with their tasks and
                  models, are kept.
                default: 10
            required:
            - modelRef
            - experimentId
            - rounds
          status:
            type: object
            description: The training's observed state.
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
                - Completed
                - Failed
                description: Running until the last round has completed, or one has
                  failed.
                default: Pending
              currentRound:
                type: integer
                format: int64
                description: The round under way, from 1.
              completedRounds:
                type: integer
                format: int64
                description: How many have completed.
              roundRetries:
                type: integer
                format: int64
                description: How many times the round under way has been tried again.
              appRef:
                type: string
                description: The app that the devices are given, with its digest.
              flower:
                type: object
                description: How far a Flower app has come.
                properties:
                  nodes:
                    type: array
                    items:
                      type: string
                    description: Its Proplets, in the order of their partition-id.
                      They are fixed when it starts.
                  attempt:
                    type: integer
                    format: int64
                    description: How many times the job has been retried.
                  journal:
                    type: array
                    items:
                      type: string
                    description: For each finished step, the digest of the payload
                      that lists its replies.
                  logRef:
                    type: string
                    description: Where the payload store keeps the end of the ServerApp's
                      log.
                required:
                - nodes
              privacy:
                type: object
                description: The account of a job with differential privacy.
                properties:
                  epsilon:
                    type: number
                    description: What the job has spent so far.
                  delta:
                    type: number
                    description: The delta at which epsilon holds.
                  epsilonWithoutSampling:
                    type: number
                    description: 'Where devices are sampled: the bound against whoever
                      sees who took part.'
                  covers:
                    type: string
                    description: What these figures protect, and against whom.
                  population:
                    type: integer
                    format: int64
                    description: How many devices the job fixed when it started.
                  populationRef:
                    type: string
                    description: Where the payload store keeps their names.
                  charges:
                    type: array
                    items:
                      type: object
                      description: Rounds whose noise has been paid for.
                      properties:
                        noiseMultiplier:
                          type: number
                          description: Their noiseMultiplier.
                        samplingRate:
                          type: number
                          description: Their samplingRate.
                        rounds:
                          type: integer
                          format: int64
                          description: How many they are, with those that failed afterwards.
                      required:
                      - noiseMultiplier
                      - samplingRate
                      - rounds
                    description: What epsilon is computed from.
                  chargedRound:
                    type: string
                    description: The UID and generation of the last round that was
                      charged.
                  spentAtGeneration:
                    type: integer
                    format: int64
                    description: The generation of the spec under whose maxEpsilon
                      the job has stopped.
                required:
                - population
                - populationRef
              model:
                type: object
                description: The version that the job has fixed, if its modelRef names
                  a Model.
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
              published:
                type: string
                description: The version that its final model became, as NAME@VERSION.
              initialModelRef:
                type: string
                description: The stored model that round 1 started from.
              aggregatedModelRef:
                type: string
                description: The latest global model.
              optimizerStateRef:
                type: string
                description: What the aggregator carries from round to round.
              participants:
                type: array
                items:
                  type: object
                  description: A participant of the current round.
                  properties:
                    propletId:
                      type: string
                      description: The name of its Proplet.
                    status:
                      type: string
                      description: Pending, Running, Completed, Failed, Rejected,
                        Stopped, Stale, or Skipped (no samples).
                    lastUpdate:
                      type: string
                      format: date-time
                      description: When its latest good update came.
                    message:
                      type: string
                      description: What it waits for, or why it was left out.
                    trainerDigest:
                      type: string
                      description: The digest of the trainer or module that made its
                        update.
                  required:
                  - propletId
                description: The participants of the current round.
              rounds:
                type: array
                items:
                  type: object
                  description: A finished round.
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
                      description: How many evaluations failed, and so are missing
                        from loss and accuracy, and why one did.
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
                            description: The devices that answered in this stage,
                              but without a finite number of this name.
                        required:
                        - stage
                        - name
                        - devices
                        - samples
                      description: Every number that train and evaluate returned.
                    round:
                      type: integer
                      format: int64
                      description: Its number, from 1.
                    participants:
                      type: integer
                      format: int64
                      description: How many updates were aggregated.
                    samples:
                      type: integer
                      format: int64
                      description: How many samples they were trained on.
                    durationSeconds:
                      type: number
                      description: How long it took.
                    leftOut:
                      type: string
                      description: The participants that failed, had no samples, or
                        whose update was rejected.
                    notAggregated:
                      type: string
                      description: Every participant that the model and the metrics
                        leave out, late ones included.
                    retries:
                      type: integer
                      format: int64
                      description: How many earlier tries had too few updates.
                    meanStaleness:
                      type: number
                      description: Under async, how many rounds old its updates were,
                        on average.
                    staleUpdates:
                      type: integer
                      format: int64
                      description: How many more updates were dropped as older than
                        maxStaleness.
                  required:
                  - round
                  - participants
                  - samples
                  - durationSeconds
                description: The finished rounds. Archived ones are summaries, without
                  their lists of metrics.
              archivedRounds:
                type: integer
                format: int64
                description: How many rounds, from the first, have their whole record
                  in the payload store.
              historyRefs:
                type: array
                items:
                  type: string
                description: Where the store keeps those records. farshore metrics
                  reads them.
              participationRef:
                type: string
                description: Where it keeps each device's share, metrics and times,
                  for farshore metrics --by-device.
              staleUpdates:
                type: integer
                format: int64
                description: How many updates the finished rounds have dropped as
                  older than maxStaleness.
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
              totalRounds:
                type: integer
                format: int64
                description: The spec's rounds.total, as the operator last saw it.
              observedGeneration:
                type: integer
                format: int64
                description: The generation of the spec that the operator last saw.
          apiVersion:
            type: string
          kind:
            type: string
        required:
        - spec
