# Written by `make chart` from the domains' declarations.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: models.farshore.dev
spec:
  group: farshore.dev
  names:
    kind: Model
    listKind: ModelList
    plural: models
    singular: model
  scope: Namespaced
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Latest
      jsonPath: .status.latest
      type: integer
    - name: Age
      jsonPath: .metadata.creationTimestamp
      type: date
    schema:
      openAPIV3Schema:
        type: object
        description: A name for a model, with numbered versions that never change.
        properties:
          metadata:
            type: object
          spec:
            type: object
            description: Where versions come from besides runs, and how many are kept.
            properties:
              source:
                type: string
                maxLength: 512
                description: 'A model to import as a new version, whenever this changes:
                  hf://OWNER/REPO[@REVISION], a farshore:// reference, or for farshore
                  run a local file.'
              historyLimit:
                type: integer
                format: int64
                minimum: 1
                maximum: 100
                description: How many of the latest versions are kept. Those in use
                  are kept besides.
                default: 10
          status:
            type: object
            description: The versions that exist.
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
              latest:
                type: integer
                format: int64
                description: The number of the newest one.
              versions:
                type: array
                items:
                  type: object
                  description: One version, which never changes.
                  properties:
                    version:
                      type: integer
                      format: int64
                      description: Its number, from 1. A number is never used again.
                    digest:
                      type: string
                      description: The hash of its safetensors file.
                    size:
                      type: integer
                      format: int64
                      description: That file's bytes.
                    creationTime:
                      type: string
                      format: date-time
                      description: When it was added.
                    metrics:
                      type: object
                      additionalProperties:
                        type: number
                      description: What its run measured of it.
                    origin:
                      type: object
                      description: Where a version came from.
                      properties:
                        run:
                          type: string
                          description: The run that made it, as KIND/NAME.
                        source:
                          type: string
                          description: Or else what it was imported from.
                        parent:
                          type: string
                          description: The model that the run started from, as NAME@VERSION
                            or as a digest.
                        code:
                          type: string
                          description: The digest of the code that trained it. For
                            pods, this is the image.
                        epsilon:
                          type: number
                          description: The privacy that the run has spent.
                        delta:
                          type: number
                          description: The delta at which that holds.
                  required:
                  - version
                  - digest
                  - size
                  - creationTime
                description: All of them, oldest first.
              source:
                type: string
                description: The spec's source, as it was last imported.
              pushed:
                type: string
                description: The last push that was imported.
              publications:
                type: array
                items:
                  type: object
                  description: The record that keeps a completion from being published
                    twice.
                  properties:
                    id:
                      type: string
                      description: What identifies the completion.
                    version:
                      type: integer
                      format: int64
                      description: The version that it became.
                  required:
                  - id
                  - version
                description: The latest additions, also those whose version has gone.
          apiVersion:
            type: string
          kind:
            type: string
