# Written by `make chart` from the domains' declarations.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: modelclaims.farshore.dev
spec:
  group: farshore.dev
  names:
    kind: ModelClaim
    listKind: ModelClaimList
    plural: modelclaims
    singular: modelclaim
  scope: Namespaced
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Model
      jsonPath: .spec.modelRef
      type: string
    - name: Version
      jsonPath: .status.model.version
      type: integer
    - name: Published
      jsonPath: .status.published
      type: string
    - name: Age
      jsonPath: .metadata.creationTimestamp
      type: date
    schema:
      openAPIV3Schema:
        type: object
        description: Lets the pods of one run read a Model, and publish to one. The
          operator creates it.
        properties:
          metadata:
            type: object
          spec:
            type: object
            description: What a run's pods may read and publish.
            properties:
              modelRef:
                type: string
                description: The Model that they read, as model/NAME or model/NAME@3.
              publish:
                type: string
                description: The Model to which their output is added.
              completed:
                type: boolean
                description: Set once the run has succeeded. The output is then published.
              code:
                type: string
                description: The image that made the output.
              metrics:
                type: object
                additionalProperties:
                  type: number
                description: What the run has measured of it.
          status:
            type: object
            description: Ready says that pods may start, and Published how their output
              has fared.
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
              model:
                type: object
                description: The version that the pods read. It is fixed before the
                  first of them starts.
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
              output:
                type: object
                description: What a pod has reported.
                properties:
                  ref:
                    type: string
                    description: Where the payload store keeps the file that it sent.
                  metrics:
                    type: object
                    additionalProperties:
                      type: number
                    description: The figures that it sent with the file.
                  error:
                    type: string
                    description: Or else why it sent none.
              published:
                type: string
                description: The version that the output became, as NAME@VERSION.
          apiVersion:
            type: string
          kind:
            type: string
