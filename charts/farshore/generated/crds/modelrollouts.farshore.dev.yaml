# Written by `make chart` from the domains' declarations.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: modelrollouts.farshore.dev
spec:
  group: farshore.dev
  names:
    kind: ModelRollout
    listKind: ModelRolloutList
    plural: modelrollouts
    singular: modelrollout
  scope: Namespaced
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Model
      jsonPath: .spec.model
      type: string
    - name: Phase
      jsonPath: .status.phase
      type: string
    - name: Stable
      jsonPath: .status.stable.version
      type: integer
    - name: Candidate
      jsonPath: .status.candidate.version
      type: integer
    - name: Devices
      jsonPath: .status.devices.total
      type: integer
    - name: Age
      jsonPath: .metadata.creationTimestamp
      type: date
    schema:
      openAPIV3Schema:
        type: object
        description: Brings a Model's version to devices, by way of canaries that
          evaluate it.
        properties:
          metadata:
            type: object
          spec:
            type: object
            description: Which model goes to which devices, and how carefully.
            properties:
              model:
                type: string
                description: NAME follows a Model's latest version, and NAME@3 is
                  a fixed one.
              selector:
                type: object
                description: Which Proplets of the task's namespace may run it.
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
              steps:
                type: array
                items:
                  type: object
                  description: A stop on the way to all devices.
                  properties:
                    share:
                      x-kubernetes-int-or-string: true
                      description: 'How many devices have the new version by this
                        step: a number, or a share such as 10%.'
                    gate:
                      type: object
                      description: 'What the canaries must measure of the new version.
                        With no bound, it must not be worse than the old one: lower
                        is better for a name such as loss, error or mse, and otherwise
                        higher.'
                      properties:
                        metric:
                          type: string
                          minLength: 1
                          maxLength: 64
                          description: A name that evaluate returns. Its mean is weighted
                            by samples.
                        min:
                          type: number
                          description: The lowest value that passes.
                        max:
                          type: number
                          description: The highest.
                        maxDrop:
                          type: number
                          minimum: 0
                          description: How far it may lie below the old version's.
                        maxRise:
                          type: number
                          minimum: 0
                          description: How far above.
                      required:
                      - metric
                  required:
                  - share
                maxItems: 10
                description: The canary steps. After the last, or without any, the
                  version goes to all devices.
              paused:
                type: boolean
                description: While this is set, the new version goes to no further
                  device.
              timeoutSeconds:
                type: integer
                format: int64
                minimum: 1
                maximum: 2147483647
                description: How long a step waits for a canary that is away, or for
                  a device that makes no progress.
                default: 600
              app:
                type: string
                description: Python code whose evaluate the gates use, as in a FederatedJob.
                  Without it or taskWasmImage, agents use that of their --trainer.
              taskWasmImage:
                type: string
                description: 'Or a guest that evaluates: a farshore:// reference,
                  or for farshore run a local file.'
              hyperparams:
                x-kubernetes-preserve-unknown-fields: true
                description: Any JSON, given to that code.
            required:
            - model
          status:
            type: object
            description: The rollout's observed state.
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
                - Progressing
                - Paused
                - Completed
                - Degraded
                - RollingBack
                - RolledBack
                description: Completed and RolledBack say that every device that is
                  ready holds the stable version.
                default: Pending
              stable:
                type: object
                description: The version that every device gets, but for the canaries.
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
              candidate:
                type: object
                description: The version that is going through the steps.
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
              previous:
                type: object
                description: The version that was stable before, to which an undo
                  returns.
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
              rejected:
                type: object
                description: The version that was rolled back. It is tried again only
                  on request.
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
              rejection:
                type: string
                description: Why.
              step:
                type: integer
                format: int64
                description: How many steps the candidate has passed.
              stepTime:
                type: string
                format: date-time
                description: When the present step began.
              canaries:
                type: array
                items:
                  type: string
                description: The Proplets that get the candidate.
              measurements:
                type: array
                items:
                  type: object
                  description: What a gate has found.
                  properties:
                    step:
                      type: integer
                      format: int64
                      description: The step's number, from 1.
                    metric:
                      type: string
                      description: The metric's name.
                    new:
                      type: number
                      description: Its mean for the new version.
                    devices:
                      type: integer
                      format: int64
                      description: How many canaries that covers.
                    old:
                      type: number
                      description: Its mean for the old version, on the same devices.
                  required:
                  - step
                  - metric
                  - new
                  - devices
                description: What the gates have found of the latest candidate.
              devices:
                type: object
                description: The selected devices.
                properties:
                  total:
                    type: integer
                    format: int64
                    description: How many there are.
                  byVersion:
                    type: object
                    additionalProperties:
                      type: integer
                      format: int64
                    description: How many hold each version. The key none counts those
                      that hold no whole one.
                  away:
                    type: integer
                    format: int64
                    description: How many lack their version and are not ready. They
                      get it when they are back.
                  unsupported:
                    type: integer
                    format: int64
                    description: How many run a stock proplet or an older agent, which
                      cannot hold a model.
                  superseded:
                    type: integer
                    format: int64
                    description: How many more are left to a newer rollout of this
                      Model.
              tried:
                type: array
                items:
                  type: string
                description: The digests of the latest candidates. With no stable
                  version, a rollback removes those.
              undone:
                type: string
                description: The last value of the annotation farshore.dev/undo that
                  was carried out.
              retried:
                type: string
                description: The same for farshore.dev/retry.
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
