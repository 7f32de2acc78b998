# Written by `make chart` from the domains' declarations.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: trainjobs.trainer.kubeflow.org
  labels:
    farshore-optional: 'true'
spec:
  group: trainer.kubeflow.org
  names:
    kind: TrainJob
    listKind: TrainJobList
    plural: trainjobs
    singular: trainjob
    categories:
    - farshore
  scope: Namespaced
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: State
      jsonPath: .status.state
      type: string
    - name: Age
      jsonPath: .metadata.creationTimestamp
      type: date
    schema:
      openAPIV3Schema:
        type: object
        description: Distributed training from a runtime, as Kubeflow Trainer 2 and
          its SDK know it.
        properties:
          metadata:
            type: object
          spec:
            type: object
            description: What to run.
            properties:
              runtimeRef:
                type: object
                description: The runtime. The job keeps a copy, so later edits of
                  the runtime don't reach it.
                properties:
                  name:
                    type: string
                    description: Its name.
                  kind:
                    type: string
                    description: ClusterTrainingRuntime or TrainingRuntime.
                    default: ClusterTrainingRuntime
                  apiGroup:
                    type: string
                    description: Its API group.
                    default: trainer.kubeflow.org
                required:
                - name
                x-kubernetes-validations:
                - rule: self == oldSelf
                  message: runtimeRef is immutable
              trainer:
                type: object
                description: Settings of the nodes that train.
                properties:
                  image:
                    type: string
                    description: Replaces the runtime's.
                  command:
                    type: array
                    items:
                      type: string
                    description: Replaces the runtime's.
                  args:
                    type: array
                    items:
                      type: string
                    description: Replaces the runtime's.
                  env:
                    type: array
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        name:
                          type: string
                          nullable: true
                        value:
                          type: string
                          nullable: true
                        valueFrom:
                          nullable: true
                          type: object
                          properties:
                            configMapKeyRef:
                              nullable: true
                              type: object
                              properties:
                                key:
                                  type: string
                                  nullable: true
                                name:
                                  type: string
                                  default: ''
                                optional:
                                  type: boolean
                                  nullable: true
                              x-kubernetes-preserve-unknown-fields: true
                            fieldRef:
                              nullable: true
                              type: object
                              properties:
                                apiVersion:
                                  type: string
                                  nullable: true
                                fieldPath:
                                  type: string
                                  nullable: true
                              x-kubernetes-preserve-unknown-fields: true
                            fileKeyRef:
                              nullable: true
                              type: object
                              properties:
                                key:
                                  type: string
                                  nullable: true
                                optional:
                                  type: boolean
                                  default: false
                                path:
                                  type: string
                                  nullable: true
                                volumeName:
                                  type: string
                                  nullable: true
                              x-kubernetes-preserve-unknown-fields: true
                            resourceFieldRef:
                              nullable: true
                              type: object
                              properties:
                                containerName:
                                  type: string
                                  nullable: true
                                divisor:
                                  nullable: true
                                  x-kubernetes-preserve-unknown-fields: true
                                  pattern: ^\s*[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                  maxItems: 0
                                  maxProperties: 0
                                  not:
                                    enum:
                                    - true
                                    - false
                                    - []
                                    - {}
                                resource:
                                  type: string
                                  nullable: true
                              x-kubernetes-preserve-unknown-fields: true
                            secretKeyRef:
                              nullable: true
                              type: object
                              properties:
                                key:
                                  type: string
                                  nullable: true
                                name:
                                  type: string
                                  default: ''
                                optional:
                                  type: boolean
                                  nullable: true
                              x-kubernetes-preserve-unknown-fields: true
                          x-kubernetes-preserve-unknown-fields: true
                    description: Merged with the runtime's, by name.
                  numNodes:
                    type: integer
                    format: int64
                    minimum: 1
                    maximum: 2147483647
                    description: The number of nodes. The default is the runtime's.
                  numProcPerNode:
                    type: integer
                    format: int64
                    minimum: 1
                    maximum: 2147483647
                    description: Processes per node. The default follows from the
                      node's GPUs or CPUs.
                  resourcesPerNode:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: Merged with the runtime's, by resource.
                    properties:
                      claims:
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                              nullable: true
                            request:
                              type: string
                              nullable: true
                          x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                      limits:
                        type: object
                        additionalProperties:
                          nullable: true
                          x-kubernetes-preserve-unknown-fields: true
                          pattern: ^\s*[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                          maxItems: 0
                          maxProperties: 0
                          not:
                            enum:
                            - true
                            - false
                            - []
                            - {}
                        nullable: true
                      requests:
                        type: object
                        additionalProperties:
                          nullable: true
                          x-kubernetes-preserve-unknown-fields: true
                          pattern: ^\s*[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                          maxItems: 0
                          maxProperties: 0
                          not:
                            enum:
                            - true
                            - false
                            - []
                            - {}
                        nullable: true
              initializer:
                type: object
                description: Settings of the jobs that fetch data.
                properties:
                  dataset:
                    type: object
                    description: For the job dataset-initializer.
                    properties:
                      storageUri:
                        type: string
                        pattern: ^([A-Za-z][A-Za-z0-9+.-]*://.*)?$
                        description: What to fetch. It becomes STORAGE_URI.
                      env:
                        type: array
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            name:
                              type: string
                              nullable: true
                            value:
                              type: string
                              nullable: true
                            valueFrom:
                              nullable: true
                              type: object
                              properties:
                                configMapKeyRef:
                                  nullable: true
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      nullable: true
                                    name:
                                      type: string
                                      default: ''
                                    optional:
                                      type: boolean
                                      nullable: true
                                  x-kubernetes-preserve-unknown-fields: true
                                fieldRef:
                                  nullable: true
                                  type: object
                                  properties:
                                    apiVersion:
                                      type: string
                                      nullable: true
                                    fieldPath:
                                      type: string
                                      nullable: true
                                  x-kubernetes-preserve-unknown-fields: true
                                fileKeyRef:
                                  nullable: true
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      nullable: true
                                    optional:
                                      type: boolean
                                      default: false
                                    path:
                                      type: string
                                      nullable: true
                                    volumeName:
                                      type: string
                                      nullable: true
                                  x-kubernetes-preserve-unknown-fields: true
                                resourceFieldRef:
                                  nullable: true
                                  type: object
                                  properties:
                                    containerName:
                                      type: string
                                      nullable: true
                                    divisor:
                                      nullable: true
                                      x-kubernetes-preserve-unknown-fields: true
                                      pattern: ^\s*[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                      maxItems: 0
                                      maxProperties: 0
                                      not:
                                        enum:
                                        - true
                                        - false
                                        - []
                                        - {}
                                    resource:
                                      type: string
                                      nullable: true
                                  x-kubernetes-preserve-unknown-fields: true
                                secretKeyRef:
                                  nullable: true
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      nullable: true
                                    name:
                                      type: string
                                      default: ''
                                    optional:
                                      type: boolean
                                      nullable: true
                                  x-kubernetes-preserve-unknown-fields: true
                              x-kubernetes-preserve-unknown-fields: true
                        description: Merged with the runtime's, by name.
                      secretRef:
                        type: object
                        description: A Secret whose keys become variables.
                        properties:
                          name:
                            type: string
                            description: Its name.
                  model:
                    type: object
                    description: For the job model-initializer.
                    properties:
                      storageUri:
                        type: string
                        pattern: ^([A-Za-z][A-Za-z0-9+.-]*://.*)?$
                        description: What to fetch. It becomes STORAGE_URI.
                      env:
                        type: array
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            name:
                              type: string
                              nullable: true
                            value:
                              type: string
                              nullable: true
                            valueFrom:
                              nullable: true
                              type: object
                              properties:
                                configMapKeyRef:
                                  nullable: true
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      nullable: true
                                    name:
                                      type: string
                                      default: ''
                                    optional:
                                      type: boolean
                                      nullable: true
                                  x-kubernetes-preserve-unknown-fields: true
                                fieldRef:
                                  nullable: true
                                  type: object
                                  properties:
                                    apiVersion:
                                      type: string
                                      nullable: true
                                    fieldPath:
                                      type: string
                                      nullable: true
                                  x-kubernetes-preserve-unknown-fields: true
                                fileKeyRef:
                                  nullable: true
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      nullable: true
                                    optional:
                                      type: boolean
                                      default: false
                                    path:
                                      type: string
                                      nullable: true
                                    volumeName:
                                      type: string
                                      nullable: true
                                  x-kubernetes-preserve-unknown-fields: true
                                resourceFieldRef:
                                  nullable: true
                                  type: object
                                  properties:
                                    containerName:
                                      type: string
                                      nullable: true
                                    divisor:
                                      nullable: true
                                      x-kubernetes-preserve-unknown-fields: true
                                      pattern: ^\s*[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                      maxItems: 0
                                      maxProperties: 0
                                      not:
                                        enum:
                                        - true
                                        - false
                                        - []
                                        - {}
                                    resource:
                                      type: string
                                      nullable: true
                                  x-kubernetes-preserve-unknown-fields: true
                                secretKeyRef:
                                  nullable: true
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      nullable: true
                                    name:
                                      type: string
                                      default: ''
                                    optional:
                                      type: boolean
                                      nullable: true
                                  x-kubernetes-preserve-unknown-fields: true
                              x-kubernetes-preserve-unknown-fields: true
                        description: Merged with the runtime's, by name.
                      secretRef:
                        type: object
                        description: A Secret whose keys become variables.
                        properties:
                          name:
                            type: string
                            description: Its name.
              runtimePatches:
                type: array
                items:
                  type: object
                  description: One manager's changes to the runtime.
                  properties:
                    manager:
                      type: string
                      minLength: 1
                      maxLength: 253
                      description: Who made them, as DOMAIN/PATH.
                    time:
                      type: string
                      format: date-time
                      description: When.
                    trainingRuntimeSpec:
                      type: object
                      description: The changes.
                      properties:
                        template:
                          type: object
                          description: Its template.
                          properties:
                            metadata:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: Labels and annotations.
                              properties:
                                labels:
                                  type: object
                                  additionalProperties:
                                    type: string
                                    nullable: true
                                  nullable: true
                                annotations:
                                  type: object
                                  additionalProperties:
                                    type: string
                                    nullable: true
                                  nullable: true
                            spec:
                              type: object
                              description: Its jobs.
                              properties:
                                replicatedJobs:
                                  type: array
                                  items:
                                    type: object
                                    description: A patch of one of the runtime's jobs.
                                    properties:
                                      name:
                                        type: string
                                        description: The job's name.
                                      template:
                                        type: object
                                        description: Its template.
                                        properties:
                                          metadata:
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                            description: Labels and annotations.
                                            properties:
                                              labels:
                                                type: object
                                                additionalProperties:
                                                  type: string
                                                  nullable: true
                                                nullable: true
                                              annotations:
                                                type: object
                                                additionalProperties:
                                                  type: string
                                                  nullable: true
                                                nullable: true
                                          spec:
                                            type: object
                                            description: Its spec.
                                            properties:
                                              template:
                                                type: object
                                                x-kubernetes-preserve-unknown-fields: true
                                                description: Labels, annotations and
                                                  the pod fields that may be patched.
                                                properties:
                                                  metadata:
                                                    nullable: true
                                                    type: object
                                                    properties:
                                                      labels:
                                                        type: object
                                                        additionalProperties:
                                                          type: string
                                                          nullable: true
                                                        nullable: true
                                                      annotations:
                                                        type: object
                                                        additionalProperties:
                                                          type: string
                                                          nullable: true
                                                        nullable: true
                                                    x-kubernetes-preserve-unknown-fields: true
                                                  spec:
                                                    nullable: true
                                                    type: object
                                                    properties:
                                                      activeDeadlineSeconds:
                                                        type: integer
                                                        format: int64
                                                        nullable: true
                                                      affinity:
                                                        nullable: true
                                                        type: object
                                                        properties:
                                                          nodeAffinity:
                                                            nullable: true
                                                            type: object
                                                            properties:
                                                              preferredDuringSchedulingIgnoredDuringExecution:
                                                                type: array
                                                                items:
                                                                  type: object
                                                                  properties:
                                                                    preference:
                                                                      nullable: true
                                                                      type: object
                                                                      properties:
                                                                        matchExpressions:
                                                                          type: array
                                                                          items:
                                                                            type: object
                                                                            properties:
                                                                              key:
                                                                                type: string
                                                                                nullable: true
                                                                              operator:
                                                                                type: string
                                                                                nullable: true
                                                                              values:
                                                                                type: array
                                                                                items:
                                                                                  type: string
                                                                                nullable: true
                                                                            x-kubernetes-preserve-unknown-fields: true
                                                                          nullable: true
                                                                        matchFields:
                                                                          type: array
                                                                          items:
                                                                            type: object
                                                                            properties:
                                                                              key:
                                                                                type: string
                                                                                nullable: true
                                                                              operator:
                                                                                type: string
                                                                                nullable: true
                                                                              values:
                                                                                type: array
                                                                                items:
                                                                                  type: string
                                                                                nullable: true
                                                                            x-kubernetes-preserve-unknown-fields: true
                                                                          nullable: true
                                                                      x-kubernetes-preserve-unknown-fields: true
                                                                    weight:
                                                                      type: integer
                                                                      format: int32
                                                                      nullable: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                nullable: true
                                                              requiredDuringSchedulingIgnoredDuringExecution:
                                                                nullable: true
                                                                type: object
                                                                properties:
                                                                  nodeSelectorTerms:
                                                                    type: array
                                                                    items:
                                                                      type: object
                                                                      properties:
                                                                        matchExpressions:
                                                                          type: array
                                                                          items:
                                                                            type: object
                                                                            properties:
                                                                              key:
                                                                                type: string
                                                                                nullable: true
                                                                              operator:
                                                                                type: string
                                                                                nullable: true
                                                                              values:
                                                                                type: array
                                                                                items:
                                                                                  type: string
                                                                                nullable: true
                                                                            x-kubernetes-preserve-unknown-fields: true
                                                                          nullable: true
                                                                        matchFields:
                                                                          type: array
                                                                          items:
                                                                            type: object
                                                                            properties:
                                                                              key:
                                                                                type: string
                                                                                nullable: true
                                                                              operator:
                                                                                type: string
                                                                                nullable: true
                                                                              values:
                                                                                type: array
                                                                                items:
                                                                                  type: string
                                                                                nullable: true
                                                                            x-kubernetes-preserve-unknown-fields: true
                                                                          nullable: true
                                                                      x-kubernetes-preserve-unknown-fields: true
                                                                    nullable: true
                                                                x-kubernetes-preserve-unknown-fields: true
                                                            x-kubernetes-preserve-unknown-fields: true
                                                          podAffinity:
                                                            nullable: true
                                                            type: object
                                                            properties:
                                                              preferredDuringSchedulingIgnoredDuringExecution:
                                                                type: array
                                                                items:
                                                                  type: object
                                                                  properties:
                                                                    podAffinityTerm:
                                                                      nullable: true
                                                                      type: object
                                                                      properties:
                                                                        labelSelector:
                                                                          nullable: true
                                                                          type: object
                                                                          properties:
                                                                            matchExpressions:
                                                                              type: array
                                                                              items:
                                                                                type: object
                                                                                properties:
                                                                                  key:
                                                                                    type: string
                                                                                    nullable: true
                                                                                  operator:
                                                                                    type: string
                                                                                    nullable: true
                                                                                  values:
                                                                                    type: array
                                                                                    items:
                                                                                      type: string
                                                                                    nullable: true
                                                                                x-kubernetes-preserve-unknown-fields: true
                                                                              nullable: true
                                                                            matchLabels:
                                                                              type: object
                                                                              additionalProperties:
                                                                                type: string
                                                                                nullable: true
                                                                              nullable: true
                                                                          x-kubernetes-preserve-unknown-fields: true
                                                                        matchLabelKeys:
                                                                          type: array
                                                                          items:
                                                                            type: string
                                                                          nullable: true
                                                                        mismatchLabelKeys:
                                                                          type: array
                                                                          items:
                                                                            type: string
                                                                          nullable: true
                                                                        namespaceSelector:
                                                                          nullable: true
                                                                          type: object
                                                                          properties:
                                                                            matchExpressions:
                                                                              type: array
                                                                              items:
                                                                                type: object
                                                                                properties:
                                                                                  key:
                                                                                    type: string
                                                                                    nullable: true
                                                                                  operator:
                                                                                    type: string
                                                                                    nullable: true
                                                                                  values:
                                                                                    type: array
                                                                                    items:
                                                                                      type: string
                                                                                    nullable: true
                                                                                x-kubernetes-preserve-unknown-fields: true
                                                                              nullable: true
                                                                            matchLabels:
                                                                              type: object
                                                                              additionalProperties:
                                                                                type: string
                                                                                nullable: true
                                                                              nullable: true
                                                                          x-kubernetes-preserve-unknown-fields: true
                                                                        namespaces:
                                                                          type: array
                                                                          items:
                                                                            type: string
                                                                          nullable: true
                                                                        topologyKey:
                                                                          type: string
                                                                          nullable: true
                                                                      x-kubernetes-preserve-unknown-fields: true
                                                                    weight:
                                                                      type: integer
                                                                      format: int32
                                                                      nullable: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                nullable: true
                                                              requiredDuringSchedulingIgnoredDuringExecution:
                                                                type: array
                                                                items:
                                                                  type: object
                                                                  properties:
                                                                    labelSelector:
                                                                      nullable: true
                                                                      type: object
                                                                      properties:
                                                                        matchExpressions:
                                                                          type: array
                                                                          items:
                                                                            type: object
                                                                            properties:
                                                                              key:
                                                                                type: string
                                                                                nullable: true
                                                                              operator:
                                                                                type: string
                                                                                nullable: true
                                                                              values:
                                                                                type: array
                                                                                items:
                                                                                  type: string
                                                                                nullable: true
                                                                            x-kubernetes-preserve-unknown-fields: true
                                                                          nullable: true
                                                                        matchLabels:
                                                                          type: object
                                                                          additionalProperties:
                                                                            type: string
                                                                            nullable: true
                                                                          nullable: true
                                                                      x-kubernetes-preserve-unknown-fields: true
                                                                    matchLabelKeys:
                                                                      type: array
                                                                      items:
                                                                        type: string
                                                                      nullable: true
                                                                    mismatchLabelKeys:
                                                                      type: array
                                                                      items:
                                                                        type: string
                                                                      nullable: true
                                                                    namespaceSelector:
                                                                      nullable: true
                                                                      type: object
                                                                      properties:
                                                                        matchExpressions:
                                                                          type: array
                                                                          items:
                                                                            type: object
                                                                            properties:
                                                                              key:
                                                                                type: string
                                                                                nullable: true
                                                                              operator:
                                                                                type: string
                                                                                nullable: true
                                                                              values:
                                                                                type: array
                                                                                items:
                                                                                  type: string
                                                                                nullable: true
                                                                            x-kubernetes-preserve-unknown-fields: true
                                                                          nullable: true
                                                                        matchLabels:
                                                                          type: object
                                                                          additionalProperties:
                                                                            type: string
                                                                            nullable: true
                                                                          nullable: true
                                                                      x-kubernetes-preserve-unknown-fields: true
                                                                    namespaces:
                                                                      type: array
                                                                      items:
                                                                        type: string
                                                                      nullable: true
                                                                    topologyKey:
                                                                      type: string
                                                                      nullable: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                nullable: true
                                                            x-kubernetes-preserve-unknown-fields: true
                                                          podAntiAffinity:
                                                            nullable: true
                                                            type: object
                                                            properties:
                                                              preferredDuringSchedulingIgnoredDuringExecution:
                                                                type: array
                                                                items:
                                                                  type: object
                                                                  properties:
                                                                    podAffinityTerm:
                                                                      nullable: true
                                                                      type: object
                                                                      properties:
                                                                        labelSelector:
                                                                          nullable: true
                                                                          type: object
                                                                          properties:
                                                                            matchExpressions:
                                                                              type: array
                                                                              items:
                                                                                type: object
                                                                                properties:
                                                                                  key:
                                                                                    type: string
                                                                                    nullable: true
                                                                                  operator:
                                                                                    type: string
                                                                                    nullable: true
                                                                                  values:
                                                                                    type: array
                                                                                    items:
                                                                                      type: string
                                                                                    nullable: true
                                                                                x-kubernetes-preserve-unknown-fields: true
                                                                              nullable: true
                                                                            matchLabels:
                                                                              type: object
                                                                              additionalProperties:
                                                                                type: string
                                                                                nullable: true
                                                                              nullable: true
                                                                          x-kubernetes-preserve-unknown-fields: true
                                                                        matchLabelKeys:
                                                                          type: array
                                                                          items:
                                                                            type: string
                                                                          nullable: true
                                                                        mismatchLabelKeys:
                                                                          type: array
                                                                          items:
                                                                            type: string
                                                                          nullable: true
                                                                        namespaceSelector:
                                                                          nullable: true
                                                                          type: object
                                                                          properties:
                                                                            matchExpressions:
                                                                              type: array
                                                                              items:
                                                                                type: object
                                                                                properties:
                                                                                  key:
                                                                                    type: string
                                                                                    nullable: true
                                                                                  operator:
                                                                                    type: string
                                                                                    nullable: true
                                                                                  values:
                                                                                    type: array
                                                                                    items:
                                                                                      type: string
                                                                                    nullable: true
                                                                                x-kubernetes-preserve-unknown-fields: true
                                                                              nullable: true
                                                                            matchLabels:
                                                                              type: object
                                                                              additionalProperties:
                                                                                type: string
                                                                                nullable: true
                                                                              nullable: true
                                                                          x-kubernetes-preserve-unknown-fields: true
                                                                        namespaces:
                                                                          type: array
                                                                          items:
                                                                            type: string
                                                                          nullable: true
                                                                        topologyKey:
                                                                          type: string
                                                                          nullable: true
                                                                      x-kubernetes-preserve-unknown-fields: true
                                                                    weight:
                                                                      type: integer
                                                                      format: int32
                                                                      nullable: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                nullable: true
                                                              requiredDuringSchedulingIgnoredDuringExecution:
                                                                type: array
                                                                items:
                                                                  type: object
                                                                  properties:
                                                                    labelSelector:
                                                                      nullable: true
                                                                      type: object
                                                                      properties:
                                                                        matchExpressions:
                                                                          type: array
                                                                          items:
                                                                            type: object
                                                                            properties:
                                                                              key:
                                                                                type: string
                                                                                nullable: true
                                                                              operator:
                                                                                type: string
                                                                                nullable: true
                                                                              values:
                                                                                type: array
                                                                                items:
                                                                                  type: string
                                                                                nullable: true
                                                                            x-kubernetes-preserve-unknown-fields: true
                                                                          nullable: true
                                                                        matchLabels:
                                                                          type: object
                                                                          additionalProperties:
                                                                            type: string
                                                                            nullable: true
                                                                          nullable: true
                                                                      x-kubernetes-preserve-unknown-fields: true
                                                                    matchLabelKeys:
                                                                      type: array
                                                                      items:
                                                                        type: string
                                                                      nullable: true
                                                                    mismatchLabelKeys:
                                                                      type: array
                                                                      items:
                                                                        type: string
                                                                      nullable: true
                                                                    namespaceSelector:
                                                                      nullable: true
                                                                      type: object
                                                                      properties:
                                                                        matchExpressions:
                                                                          type: array
                                                                          items:
                                                                            type: object
                                                                            properties:
                                                                              key:
                                                                                type: string
                                                                                nullable: true
                                                                              operator:
                                                                                type: string
                                                                                nullable: true
                                                                              values:
                                                                                type: array
                                                                                items:
                                                                                  type: string
                                                                                nullable: true
                                                                            x-kubernetes-preserve-unknown-fields: true
                                                                          nullable: true
                                                                        matchLabels:
                                                                          type: object
                                                                          additionalProperties:
                                                                            type: string
                                                                            nullable: true
                                                                          nullable: true
                                                                      x-kubernetes-preserve-unknown-fields: true
                                                                    namespaces:
                                                                      type: array
                                                                      items:
                                                                        type: string
                                                                      nullable: true
                                                                    topologyKey:
                                                                      type: string
                                                                      nullable: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                nullable: true
                                                            x-kubernetes-preserve-unknown-fields: true
                                                        x-kubernetes-preserve-unknown-fields: true
                                                      automountServiceAccountToken:
                                                        type: boolean
                                                        nullable: true
                                                      containers:
                                                        type: array
                                                        items:
                                                          type: object
                                                          properties:
                                                            args:
                                                              type: array
                                                              items:
                                                                type: string
                                                              nullable: true
                                                            command:
                                                              type: array
                                                              items:
                                                                type: string
                                                              nullable: true
                                                            env:
                                                              type: array
                                                              items:
                                                                type: object
                                                                properties:
                                                                  name:
                                                                    type: string
                                                                    nullable: true
                                                                  value:
                                                                    type: string
                                                                    nullable: true
                                                                  valueFrom:
                                                                    nullable: true
                                                                    type: object
                                                                    properties:
                                                                      configMapKeyRef:
                                                                        nullable: true
                                                                        type: object
                                                                        properties:
                                                                          key:
                                                                            type: string
                                                                            nullable: true
                                                                          name:
                                                                            type: string
                                                                            default: ''
                                                                          optional:
                                                                            type: boolean
                                                                            nullable: true
                                                                        x-kubernetes-preserve-unknown-fields: true
                                                                      fieldRef:
                                                                        nullable: true
                                                                        type: object
                                                                        properties:
                                                                          apiVersion:
                                                                            type: string
                                                                            nullable: true
                                                                          fieldPath:
                                                                            type: string
                                                                            nullable: true
                                                                        x-kubernetes-preserve-unknown-fields: true
                                                                      fileKeyRef:
                                                                        nullable: true
                                                                        type: object
                                                                        properties:
                                                                          key:
                                                                            type: string
                                                                            nullable: true
                                                                          optional:
                                                                            type: boolean
                                                                            default: false
                                                                          path:
                                                                            type: string
                                                                            nullable: true
                                                                          volumeName:
                                                                            type: string
                                                                            nullable: true
                                                                        x-kubernetes-preserve-unknown-fields: true
                                                                      resourceFieldRef:
                                                                        nullable: true
                                                                        type: object
                                                                        properties:
                                                                          containerName:
                                                                            type: string
                                                                            nullable: true
                                                                          divisor:
                                                                            nullable: true
                                                                            x-kubernetes-preserve-unknown-fields: true
                                                                            pattern: ^\s*[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                                                            maxItems: 0
                                                                            maxProperties: 0
                                                                            not:
                                                                              enum:
                                                                              - true
                                                                              - false
                                                                              - []
                                                                              - {}
                                                                          resource:
                                                                            type: string
                                                                            nullable: true
                                                                        x-kubernetes-preserve-unknown-fields: true
                                                                      secretKeyRef:
                                                                        nullable: true
                                                                        type: object
                                                                        properties:
                                                                          key:
                                                                            type: string
                                                                            nullable: true
                                                                          name:
                                                                            type: string
                                                                            default: ''
                                                                          optional:
                                                                            type: boolean
                                                                            nullable: true
                                                                        x-kubernetes-preserve-unknown-fields: true
                                                                    x-kubernetes-preserve-unknown-fields: true
                                                                x-kubernetes-preserve-unknown-fields: true
                                                              nullable: true
                                                            envFrom:
                                                              type: array
                                                              items:
                                                                type: object
                                                                properties:
                                                                  configMapRef:
                                                                    nullable: true
                                                                    type: object
                                                                    properties:
                                                                      name:
                                                                        type: string
                                                                        default: ''
                                                                      optional:
                                                                        type: boolean
                                                                        nullable: true
                                                                    x-kubernetes-preserve-unknown-fields: true
                                                                  prefix:
                                                                    type: string
                                                                    nullable: true
                                                                  secretRef:
                                                                    nullable: true
                                                                    type: object
                                                                    properties:
                                                                      name:
                                                                        type: string
                                                                        default: ''
                                                                      optional:
                                                                        type: boolean
                                                                        nullable: true
                                                                    x-kubernetes-preserve-unknown-fields: true
                                                                x-kubernetes-preserve-unknown-fields: true
                                                              nullable: true
                                                            image:
                                                              type: string
                                                              nullable: true
                                                            imagePullPolicy:
                                                              type: string
                                                              nullable: true
                                                            lifecycle:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                postStart:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    exec:
                                                                      nullable: true
                                                                      type: object
                                                                      properties:
                                                                        command:
                                                                          type: array
                                                                          items:
                                                                            type: string
                                                                          nullable: true
                                                                      x-kubernetes-preserve-unknown-fields: true
                                                                    httpGet:
                                                                      nullable: true
                                                                      type: object
                                                                      properties:
                                                                        host:
                                                                          type: string
                                                                          nullable: true
                                                                        httpHeaders:
                                                                          type: array
                                                                          items:
                                                                            type: object
                                                                            properties:
                                                                              name:
                                                                                type: string
                                                                                nullable: true
                                                                              value:
                                                                                type: string
                                                                                nullable: true
                                                                            x-kubernetes-preserve-unknown-fields: true
                                                                          nullable: true
                                                                        path:
                                                                          type: string
                                                                          nullable: true
                                                                        port:
                                                                          nullable: true
                                                                          x-kubernetes-int-or-string: true
                                                                        scheme:
                                                                          type: string
                                                                          nullable: true
                                                                      x-kubernetes-preserve-unknown-fields: true
                                                                    sleep:
                                                                      nullable: true
                                                                      type: object
                                                                      properties:
                                                                        seconds:
                                                                          type: integer
                                                                          format: int64
                                                                          nullable: true
                                                                      x-kubernetes-preserve-unknown-fields: true
                                                                    tcpSocket:
                                                                      nullable: true
                                                                      type: object
                                                                      properties:
                                                                        host:
                                                                          type: string
                                                                          nullable: true
                                                                        port:
                                                                          nullable: true
                                                                          x-kubernetes-int-or-string: true
                                                                      x-kubernetes-preserve-unknown-fields: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                preStop:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    exec:
                                                                      nullable: true
                                                                      type: object
                                                                      properties:
                                                                        command:
                                                                          type: array
                                                                          items:
                                                                            type: string
                                                                          nullable: true
                                                                      x-kubernetes-preserve-unknown-fields: true
                                                                    httpGet:
                                                                      nullable: true
                                                                      type: object
                                                                      properties:
                                                                        host:
                                                                          type: string
                                                                          nullable: true
                                                                        httpHeaders:
                                                                          type: array
                                                                          items:
                                                                            type: object
                                                                            properties:
                                                                              name:
                                                                                type: string
                                                                                nullable: true
                                                                              value:
                                                                                type: string
                                                                                nullable: true
                                                                            x-kubernetes-preserve-unknown-fields: true
                                                                          nullable: true
                                                                        path:
                                                                          type: string
                                                                          nullable: true
                                                                        port:
                                                                          nullable: true
                                                                          x-kubernetes-int-or-string: true
                                                                        scheme:
                                                                          type: string
                                                                          nullable: true
                                                                      x-kubernetes-preserve-unknown-fields: true
                                                                    sleep:
                                                                      nullable: true
                                                                      type: object
                                                                      properties:
                                                                        seconds:
                                                                          type: integer
                                                                          format: int64
                                                                          nullable: true
                                                                      x-kubernetes-preserve-unknown-fields: true
                                                                    tcpSocket:
                                                                      nullable: true
                                                                      type: object
                                                                      properties:
                                                                        host:
                                                                          type: string
                                                                          nullable: true
                                                                        port:
                                                                          nullable: true
                                                                          x-kubernetes-int-or-string: true
                                                                      x-kubernetes-preserve-unknown-fields: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                stopSignal:
                                                                  type: string
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            livenessProbe:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                exec:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    command:
                                                                      type: array
                                                                      items:
                                                                        type: string
                                                                      nullable: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                failureThreshold:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                grpc:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    port:
                                                                      type: integer
                                                                      format: int32
                                                                      nullable: true
                                                                    service:
                                                                      type: string
                                                                      default: ''
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                httpGet:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    host:
                                                                      type: string
                                                                      nullable: true
                                                                    httpHeaders:
                                                                      type: array
                                                                      items:
                                                                        type: object
                                                                        properties:
                                                                          name:
                                                                            type: string
                                                                            nullable: true
                                                                          value:
                                                                            type: string
                                                                            nullable: true
                                                                        x-kubernetes-preserve-unknown-fields: true
                                                                      nullable: true
                                                                    path:
                                                                      type: string
                                                                      nullable: true
                                                                    port:
                                                                      nullable: true
                                                                      x-kubernetes-int-or-string: true
                                                                    scheme:
                                                                      type: string
                                                                      nullable: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                initialDelaySeconds:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                periodSeconds:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                successThreshold:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                tcpSocket:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    host:
                                                                      type: string
                                                                      nullable: true
                                                                    port:
                                                                      nullable: true
                                                                      x-kubernetes-int-or-string: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                terminationGracePeriodSeconds:
                                                                  type: integer
                                                                  format: int64
                                                                  nullable: true
                                                                timeoutSeconds:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            name:
                                                              type: string
                                                              nullable: true
                                                            ports:
                                                              type: array
                                                              items:
                                                                type: object
                                                                properties:
                                                                  containerPort:
                                                                    type: integer
                                                                    format: int32
                                                                    nullable: true
                                                                  hostIP:
                                                                    type: string
                                                                    nullable: true
                                                                  hostPort:
                                                                    type: integer
                                                                    format: int32
                                                                    nullable: true
                                                                  name:
                                                                    type: string
                                                                    nullable: true
                                                                  protocol:
                                                                    type: string
                                                                    default: TCP
                                                                x-kubernetes-preserve-unknown-fields: true
                                                              nullable: true
                                                            readinessProbe:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                exec:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    command:
                                                                      type: array
                                                                      items:
                                                                        type: string
                                                                      nullable: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                failureThreshold:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                grpc:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    port:
                                                                      type: integer
                                                                      format: int32
                                                                      nullable: true
                                                                    service:
                                                                      type: string
                                                                      default: ''
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                httpGet:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    host:
                                                                      type: string
                                                                      nullable: true
                                                                    httpHeaders:
                                                                      type: array
                                                                      items:
                                                                        type: object
                                                                        properties:
                                                                          name:
                                                                            type: string
                                                                            nullable: true
                                                                          value:
                                                                            type: string
                                                                            nullable: true
                                                                        x-kubernetes-preserve-unknown-fields: true
                                                                      nullable: true
                                                                    path:
                                                                      type: string
                                                                      nullable: true
                                                                    port:
                                                                      nullable: true
                                                                      x-kubernetes-int-or-string: true
                                                                    scheme:
                                                                      type: string
                                                                      nullable: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                initialDelaySeconds:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                periodSeconds:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                successThreshold:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                tcpSocket:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    host:
                                                                      type: string
                                                                      nullable: true
                                                                    port:
                                                                      nullable: true
                                                                      x-kubernetes-int-or-string: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                terminationGracePeriodSeconds:
                                                                  type: integer
                                                                  format: int64
                                                                  nullable: true
                                                                timeoutSeconds:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            resizePolicy:
                                                              type: array
                                                              items:
                                                                type: object
                                                                properties:
                                                                  resourceName:
                                                                    type: string
                                                                    nullable: true
                                                                  restartPolicy:
                                                                    type: string
                                                                    nullable: true
                                                                x-kubernetes-preserve-unknown-fields: true
                                                              nullable: true
                                                            resources:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                claims:
                                                                  type: array
                                                                  items:
                                                                    type: object
                                                                    properties:
                                                                      name:
                                                                        type: string
                                                                        nullable: true
                                                                      request:
                                                                        type: string
                                                                        nullable: true
                                                                    x-kubernetes-preserve-unknown-fields: true
                                                                  nullable: true
                                                                limits:
                                                                  type: object
                                                                  additionalProperties:
                                                                    nullable: true
                                                                    x-kubernetes-preserve-unknown-fields: true
                                                                    pattern: ^\s*[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                                                    maxItems: 0
                                                                    maxProperties: 0
                                                                    not:
                                                                      enum:
                                                                      - true
                                                                      - false
                                                                      - []
                                                                      - {}
                                                                  nullable: true
                                                                requests:
                                                                  type: object
                                                                  additionalProperties:
                                                                    nullable: true
                                                                    x-kubernetes-preserve-unknown-fields: true
                                                                    pattern: ^\s*[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                                                    maxItems: 0
                                                                    maxProperties: 0
                                                                    not:
                                                                      enum:
                                                                      - true
                                                                      - false
                                                                      - []
                                                                      - {}
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            restartPolicy:
                                                              type: string
                                                              nullable: true
                                                            restartPolicyRules:
                                                              type: array
                                                              items:
                                                                type: object
                                                                properties:
                                                                  action:
                                                                    type: string
                                                                    nullable: true
                                                                  exitCodes:
                                                                    nullable: true
                                                                    type: object
                                                                    properties:
                                                                      operator:
                                                                        type: string
                                                                        nullable: true
                                                                      values:
                                                                        type: array
                                                                        items:
                                                                          type: integer
                                                                          format: int32
                                                                        nullable: true
                                                                    x-kubernetes-preserve-unknown-fields: true
                                                                x-kubernetes-preserve-unknown-fields: true
                                                              nullable: true
                                                            securityContext:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                allowPrivilegeEscalation:
                                                                  type: boolean
                                                                  nullable: true
                                                                appArmorProfile:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    localhostProfile:
                                                                      type: string
                                                                      nullable: true
                                                                    type:
                                                                      type: string
                                                                      nullable: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                capabilities:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    add:
                                                                      type: array
                                                                      items:
                                                                        type: string
                                                                      nullable: true
                                                                    drop:
                                                                      type: array
                                                                      items:
                                                                        type: string
                                                                      nullable: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                privileged:
                                                                  type: boolean
                                                                  nullable: true
                                                                procMount:
                                                                  type: string
                                                                  nullable: true
                                                                readOnlyRootFilesystem:
                                                                  type: boolean
                                                                  nullable: true
                                                                runAsGroup:
                                                                  type: integer
                                                                  format: int64
                                                                  nullable: true
                                                                runAsNonRoot:
                                                                  type: boolean
                                                                  nullable: true
                                                                runAsUser:
                                                                  type: integer
                                                                  format: int64
                                                                  nullable: true
                                                                seLinuxOptions:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    level:
                                                                      type: string
                                                                      nullable: true
                                                                    role:
                                                                      type: string
                                                                      nullable: true
                                                                    type:
                                                                      type: string
                                                                      nullable: true
                                                                    user:
                                                                      type: string
                                                                      nullable: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                seccompProfile:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    localhostProfile:
                                                                      type: string
                                                                      nullable: true
                                                                    type:
                                                                      type: string
                                                                      nullable: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                windowsOptions:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    gmsaCredentialSpec:
                                                                      type: string
                                                                      nullable: true
                                                                    gmsaCredentialSpecName:
                                                                      type: string
                                                                      nullable: true
                                                                    hostProcess:
                                                                      type: boolean
                                                                      nullable: true
                                                                    runAsUserName:
                                                                      type: string
                                                                      nullable: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            startupProbe:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                exec:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    command:
                                                                      type: array
                                                                      items:
                                                                        type: string
                                                                      nullable: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                failureThreshold:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                grpc:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    port:
                                                                      type: integer
                                                                      format: int32
                                                                      nullable: true
                                                                    service:
                                                                      type: string
                                                                      default: ''
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                httpGet:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    host:
                                                                      type: string
                                                                      nullable: true
                                                                    httpHeaders:
                                                                      type: array
                                                                      items:
                                                                        type: object
                                                                        properties:
                                                                          name:
                                                                            type: string
                                                                            nullable: true
                                                                          value:
                                                                            type: string
                                                                            nullable: true
                                                                        x-kubernetes-preserve-unknown-fields: true
                                                                      nullable: true
                                                                    path:
                                                                      type: string
                                                                      nullable: true
                                                                    port:
                                                                      nullable: true
                                                                      x-kubernetes-int-or-string: true
                                                                    scheme:
                                                                      type: string
                                                                      nullable: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                initialDelaySeconds:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                periodSeconds:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                successThreshold:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                tcpSocket:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    host:
                                                                      type: string
                                                                      nullable: true
                                                                    port:
                                                                      nullable: true
                                                                      x-kubernetes-int-or-string: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                terminationGracePeriodSeconds:
                                                                  type: integer
                                                                  format: int64
                                                                  nullable: true
                                                                timeoutSeconds:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            stdin:
                                                              type: boolean
                                                              nullable: true
                                                            stdinOnce:
                                                              type: boolean
                                                              nullable: true
                                                            terminationMessagePath:
                                                              type: string
                                                              nullable: true
                                                            terminationMessagePolicy:
                                                              type: string
                                                              nullable: true
                                                            tty:
                                                              type: boolean
                                                              nullable: true
                                                            volumeDevices:
                                                              type: array
                                                              items:
                                                                type: object
                                                                properties:
                                                                  devicePath:
                                                                    type: string
                                                                    nullable: true
                                                                  name:
                                                                    type: string
                                                                    nullable: true
                                                                x-kubernetes-preserve-unknown-fields: true
                                                              nullable: true
                                                            volumeMounts:
                                                              type: array
                                                              items:
                                                                type: object
                                                                properties:
                                                                  mountPath:
                                                                    type: string
                                                                    nullable: true
                                                                  mountPropagation:
                                                                    type: string
                                                                    nullable: true
                                                                  name:
                                                                    type: string
                                                                    nullable: true
                                                                  readOnly:
                                                                    type: boolean
                                                                    nullable: true
                                                                  recursiveReadOnly:
                                                                    type: string
                                                                    nullable: true
                                                                  subPath:
                                                                    type: string
                                                                    nullable: true
                                                                  subPathExpr:
                                                                    type: string
                                                                    nullable: true
                                                                x-kubernetes-preserve-unknown-fields: true
                                                              nullable: true
                                                            workingDir:
                                                              type: string
                                                              nullable: true
                                                          x-kubernetes-preserve-unknown-fields: true
                                                        nullable: true
                                                      dnsConfig:
                                                        nullable: true
                                                        type: object
                                                        properties:
                                                          nameservers:
                                                            type: array
                                                            items:
                                                              type: string
                                                            nullable: true
                                                          options:
                                                            type: array
                                                            items:
                                                              type: object
                                                              properties:
                                                                name:
                                                                  type: string
                                                                  nullable: true
                                                                value:
                                                                  type: string
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            nullable: true
                                                          searches:
                                                            type: array
                                                            items:
                                                              type: string
                                                            nullable: true
                                                        x-kubernetes-preserve-unknown-fields: true
                                                      dnsPolicy:
                                                        type: string
                                                        nullable: true
                                                      enableServiceLinks:
                                                        type: boolean
                                                        nullable: true
                                                      ephemeralContainers:
                                                        type: array
                                                        items:
                                                          type: object
                                                          maxProperties: 0
                                                          x-kubernetes-preserve-unknown-fields: true
                                                        nullable: true
                                                      hostAliases:
                                                        type: array
                                                        items:
                                                          type: object
                                                          properties:
                                                            hostnames:
                                                              type: array
                                                              items:
                                                                type: string
                                                              nullable: true
                                                            ip:
                                                              type: string
                                                              nullable: true
                                                          x-kubernetes-preserve-unknown-fields: true
                                                        nullable: true
                                                      hostIPC:
                                                        type: boolean
                                                        nullable: true
                                                      hostNetwork:
                                                        type: boolean
                                                        nullable: true
                                                      hostPID:
                                                        type: boolean
                                                        nullable: true
                                                      hostUsers:
                                                        type: boolean
                                                        nullable: true
                                                      hostname:
                                                        type: string
                                                        nullable: true
                                                      hostnameOverride:
                                                        type: string
                                                        nullable: true
                                                      imagePullSecrets:
                                                        type: array
                                                        items:
                                                          type: object
                                                          properties:
                                                            name:
                                                              type: string
                                                              default: ''
                                                          x-kubernetes-preserve-unknown-fields: true
                                                        nullable: true
                                                      initContainers:
                                                        type: array
                                                        items:
                                                          type: object
                                                          properties:
                                                            args:
                                                              type: array
                                                              items:
                                                                type: string
                                                              nullable: true
                                                            command:
                                                              type: array
                                                              items:
                                                                type: string
                                                              nullable: true
                                                            env:
                                                              type: array
                                                              items:
                                                                type: object
                                                                properties:
                                                                  name:
                                                                    type: string
                                                                    nullable: true
                                                                  value:
                                                                    type: string
                                                                    nullable: true
                                                                  valueFrom:
                                                                    nullable: true
                                                                    type: object
                                                                    properties:
                                                                      configMapKeyRef:
                                                                        nullable: true
                                                                        type: object
                                                                        properties:
                                                                          key:
                                                                            type: string
                                                                            nullable: true
                                                                          name:
                                                                            type: string
                                                                            default: ''
                                                                          optional:
                                                                            type: boolean
                                                                            nullable: true
                                                                        x-kubernetes-preserve-unknown-fields: true
                                                                      fieldRef:
                                                                        nullable: true
                                                                        type: object
                                                                        properties:
                                                                          apiVersion:
                                                                            type: string
                                                                            nullable: true
                                                                          fieldPath:
                                                                            type: string
                                                                            nullable: true
                                                                        x-kubernetes-preserve-unknown-fields: true
                                                                      fileKeyRef:
                                                                        nullable: true
                                                                        type: object
                                                                        properties:
                                                                          key:
                                                                            type: string
                                                                            nullable: true
                                                                          optional:
                                                                            type: boolean
                                                                            default: false
                                                                          path:
                                                                            type: string
                                                                            nullable: true
                                                                          volumeName:
                                                                            type: string
                                                                            nullable: true
                                                                        x-kubernetes-preserve-unknown-fields: true
                                                                      resourceFieldRef:
                                                                        nullable: true
                                                                        type: object
                                                                        properties:
                                                                          containerName:
                                                                            type: string
                                                                            nullable: true
                                                                          divisor:
                                                                            nullable: true
                                                                            x-kubernetes-preserve-unknown-fields: true
                                                                            pattern: ^\s*[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                                                            maxItems: 0
                                                                            maxProperties: 0
                                                                            not:
                                                                              enum:
                                                                              - true
                                                                              - false
                                                                              - []
                                                                              - {}
                                                                          resource:
                                                                            type: string
                                                                            nullable: true
                                                                        x-kubernetes-preserve-unknown-fields: true
                                                                      secretKeyRef:
                                                                        nullable: true
                                                                        type: object
                                                                        properties:
                                                                          key:
                                                                            type: string
                                                                            nullable: true
                                                                          name:
                                                                            type: string
                                                                            default: ''
                                                                          optional:
                                                                            type: boolean
                                                                            nullable: true
                                                                        x-kubernetes-preserve-unknown-fields: true
                                                                    x-kubernetes-preserve-unknown-fields: true
                                                                x-kubernetes-preserve-unknown-fields: true
                                                              nullable: true
                                                            envFrom:
                                                              type: array
                                                              items:
                                                                type: object
                                                                properties:
                                                                  configMapRef:
                                                                    nullable: true
                                                                    type: object
                                                                    properties:
                                                                      name:
                                                                        type: string
                                                                        default: ''
                                                                      optional:
                                                                        type: boolean
                                                                        nullable: true
                                                                    x-kubernetes-preserve-unknown-fields: true
                                                                  prefix:
                                                                    type: string
                                                                    nullable: true
                                                                  secretRef:
                                                                    nullable: true
                                                                    type: object
                                                                    properties:
                                                                      name:
                                                                        type: string
                                                                        default: ''
                                                                      optional:
                                                                        type: boolean
                                                                        nullable: true
                                                                    x-kubernetes-preserve-unknown-fields: true
                                                                x-kubernetes-preserve-unknown-fields: true
                                                              nullable: true
                                                            image:
                                                              type: string
                                                              nullable: true
                                                            imagePullPolicy:
                                                              type: string
                                                              nullable: true
                                                            lifecycle:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                postStart:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    exec:
                                                                      nullable: true
                                                                      type: object
                                                                      properties:
                                                                        command:
                                                                          type: array
                                                                          items:
                                                                            type: string
                                                                          nullable: true
                                                                      x-kubernetes-preserve-unknown-fields: true
                                                                    httpGet:
                                                                      nullable: true
                                                                      type: object
                                                                      properties:
                                                                        host:
                                                                          type: string
                                                                          nullable: true
                                                                        httpHeaders:
                                                                          type: array
                                                                          items:
                                                                            type: object
                                                                            properties:
                                                                              name:
                                                                                type: string
                                                                                nullable: true
                                                                              value:
                                                                                type: string
                                                                                nullable: true
                                                                            x-kubernetes-preserve-unknown-fields: true
                                                                          nullable: true
                                                                        path:
                                                                          type: string
                                                                          nullable: true
                                                                        port:
                                                                          nullable: true
                                                                          x-kubernetes-int-or-string: true
                                                                        scheme:
                                                                          type: string
                                                                          nullable: true
                                                                      x-kubernetes-preserve-unknown-fields: true
                                                                    sleep:
                                                                      nullable: true
                                                                      type: object
                                                                      properties:
                                                                        seconds:
                                                                          type: integer
                                                                          format: int64
                                                                          nullable: true
                                                                      x-kubernetes-preserve-unknown-fields: true
                                                                    tcpSocket:
                                                                      nullable: true
                                                                      type: object
                                                                      properties:
                                                                        host:
                                                                          type: string
                                                                          nullable: true
                                                                        port:
                                                                          nullable: true
                                                                          x-kubernetes-int-or-string: true
                                                                      x-kubernetes-preserve-unknown-fields: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                preStop:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    exec:
                                                                      nullable: true
                                                                      type: object
                                                                      properties:
                                                                        command:
                                                                          type: array
                                                                          items:
                                                                            type: string
                                                                          nullable: true
                                                                      x-kubernetes-preserve-unknown-fields: true
                                                                    httpGet:
                                                                      nullable: true
                                                                      type: object
                                                                      properties:
                                                                        host:
                                                                          type: string
                                                                          nullable: true
                                                                        httpHeaders:
                                                                          type: array
                                                                          items:
                                                                            type: object
                                                                            properties:
                                                                              name:
                                                                                type: string
                                                                                nullable: true
                                                                              value:
                                                                                type: string
                                                                                nullable: true
                                                                            x-kubernetes-preserve-unknown-fields: true
                                                                          nullable: true
                                                                        path:
                                                                          type: string
                                                                          nullable: true
                                                                        port:
                                                                          nullable: true
                                                                          x-kubernetes-int-or-string: true
                                                                        scheme:
                                                                          type: string
                                                                          nullable: true
                                                                      x-kubernetes-preserve-unknown-fields: true
                                                                    sleep:
                                                                      nullable: true
                                                                      type: object
                                                                      properties:
                                                                        seconds:
                                                                          type: integer
                                                                          format: int64
                                                                          nullable: true
                                                                      x-kubernetes-preserve-unknown-fields: true
                                                                    tcpSocket:
                                                                      nullable: true
                                                                      type: object
                                                                      properties:
                                                                        host:
                                                                          type: string
                                                                          nullable: true
                                                                        port:
                                                                          nullable: true
                                                                          x-kubernetes-int-or-string: true
                                                                      x-kubernetes-preserve-unknown-fields: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                stopSignal:
                                                                  type: string
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            livenessProbe:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                exec:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    command:
                                                                      type: array
                                                                      items:
                                                                        type: string
                                                                      nullable: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                failureThreshold:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                grpc:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    port:
                                                                      type: integer
                                                                      format: int32
                                                                      nullable: true
                                                                    service:
                                                                      type: string
                                                                      default: ''
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                httpGet:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    host:
                                                                      type: string
                                                                      nullable: true
                                                                    httpHeaders:
                                                                      type: array
                                                                      items:
                                                                        type: object
                                                                        properties:
                                                                          name:
                                                                            type: string
                                                                            nullable: true
                                                                          value:
                                                                            type: string
                                                                            nullable: true
                                                                        x-kubernetes-preserve-unknown-fields: true
                                                                      nullable: true
                                                                    path:
                                                                      type: string
                                                                      nullable: true
                                                                    port:
                                                                      nullable: true
                                                                      x-kubernetes-int-or-string: true
                                                                    scheme:
                                                                      type: string
                                                                      nullable: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                initialDelaySeconds:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                periodSeconds:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                successThreshold:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                tcpSocket:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    host:
                                                                      type: string
                                                                      nullable: true
                                                                    port:
                                                                      nullable: true
                                                                      x-kubernetes-int-or-string: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                terminationGracePeriodSeconds:
                                                                  type: integer
                                                                  format: int64
                                                                  nullable: true
                                                                timeoutSeconds:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            name:
                                                              type: string
                                                              nullable: true
                                                            ports:
                                                              type: array
                                                              items:
                                                                type: object
                                                                properties:
                                                                  containerPort:
                                                                    type: integer
                                                                    format: int32
                                                                    nullable: true
                                                                  hostIP:
                                                                    type: string
                                                                    nullable: true
                                                                  hostPort:
                                                                    type: integer
                                                                    format: int32
                                                                    nullable: true
                                                                  name:
                                                                    type: string
                                                                    nullable: true
                                                                  protocol:
                                                                    type: string
                                                                    default: TCP
                                                                x-kubernetes-preserve-unknown-fields: true
                                                              nullable: true
                                                            readinessProbe:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                exec:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    command:
                                                                      type: array
                                                                      items:
                                                                        type: string
                                                                      nullable: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                failureThreshold:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                grpc:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    port:
                                                                      type: integer
                                                                      format: int32
                                                                      nullable: true
                                                                    service:
                                                                      type: string
                                                                      default: ''
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                httpGet:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    host:
                                                                      type: string
                                                                      nullable: true
                                                                    httpHeaders:
                                                                      type: array
                                                                      items:
                                                                        type: object
                                                                        properties:
                                                                          name:
                                                                            type: string
                                                                            nullable: true
                                                                          value:
                                                                            type: string
                                                                            nullable: true
                                                                        x-kubernetes-preserve-unknown-fields: true
                                                                      nullable: true
                                                                    path:
                                                                      type: string
                                                                      nullable: true
                                                                    port:
                                                                      nullable: true
                                                                      x-kubernetes-int-or-string: true
                                                                    scheme:
                                                                      type: string
                                                                      nullable: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                initialDelaySeconds:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                periodSeconds:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                successThreshold:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                tcpSocket:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    host:
                                                                      type: string
                                                                      nullable: true
                                                                    port:
                                                                      nullable: true
                                                                      x-kubernetes-int-or-string: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                terminationGracePeriodSeconds:
                                                                  type: integer
                                                                  format: int64
                                                                  nullable: true
                                                                timeoutSeconds:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            resizePolicy:
                                                              type: array
                                                              items:
                                                                type: object
                                                                properties:
                                                                  resourceName:
                                                                    type: string
                                                                    nullable: true
                                                                  restartPolicy:
                                                                    type: string
                                                                    nullable: true
                                                                x-kubernetes-preserve-unknown-fields: true
                                                              nullable: true
                                                            resources:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                claims:
                                                                  type: array
                                                                  items:
                                                                    type: object
                                                                    properties:
                                                                      name:
                                                                        type: string
                                                                        nullable: true
                                                                      request:
                                                                        type: string
                                                                        nullable: true
                                                                    x-kubernetes-preserve-unknown-fields: true
                                                                  nullable: true
                                                                limits:
                                                                  type: object
                                                                  additionalProperties:
                                                                    nullable: true
                                                                    x-kubernetes-preserve-unknown-fields: true
                                                                    pattern: ^\s*[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                                                    maxItems: 0
                                                                    maxProperties: 0
                                                                    not:
                                                                      enum:
                                                                      - true
                                                                      - false
                                                                      - []
                                                                      - {}
                                                                  nullable: true
                                                                requests:
                                                                  type: object
                                                                  additionalProperties:
                                                                    nullable: true
                                                                    x-kubernetes-preserve-unknown-fields: true
                                                                    pattern: ^\s*[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                                                    maxItems: 0
                                                                    maxProperties: 0
                                                                    not:
                                                                      enum:
                                                                      - true
                                                                      - false
                                                                      - []
                                                                      - {}
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            restartPolicy:
                                                              type: string
                                                              nullable: true
                                                            restartPolicyRules:
                                                              type: array
                                                              items:
                                                                type: object
                                                                properties:
                                                                  action:
                                                                    type: string
                                                                    nullable: true
                                                                  exitCodes:
                                                                    nullable: true
                                                                    type: object
                                                                    properties:
                                                                      operator:
                                                                        type: string
                                                                        nullable: true
                                                                      values:
                                                                        type: array
                                                                        items:
                                                                          type: integer
                                                                          format: int32
                                                                        nullable: true
                                                                    x-kubernetes-preserve-unknown-fields: true
                                                                x-kubernetes-preserve-unknown-fields: true
                                                              nullable: true
                                                            securityContext:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                allowPrivilegeEscalation:
                                                                  type: boolean
                                                                  nullable: true
                                                                appArmorProfile:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    localhostProfile:
                                                                      type: string
                                                                      nullable: true
                                                                    type:
                                                                      type: string
                                                                      nullable: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                capabilities:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    add:
                                                                      type: array
                                                                      items:
                                                                        type: string
                                                                      nullable: true
                                                                    drop:
                                                                      type: array
                                                                      items:
                                                                        type: string
                                                                      nullable: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                privileged:
                                                                  type: boolean
                                                                  nullable: true
                                                                procMount:
                                                                  type: string
                                                                  nullable: true
                                                                readOnlyRootFilesystem:
                                                                  type: boolean
                                                                  nullable: true
                                                                runAsGroup:
                                                                  type: integer
                                                                  format: int64
                                                                  nullable: true
                                                                runAsNonRoot:
                                                                  type: boolean
                                                                  nullable: true
                                                                runAsUser:
                                                                  type: integer
                                                                  format: int64
                                                                  nullable: true
                                                                seLinuxOptions:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    level:
                                                                      type: string
                                                                      nullable: true
                                                                    role:
                                                                      type: string
                                                                      nullable: true
                                                                    type:
                                                                      type: string
                                                                      nullable: true
                                                                    user:
                                                                      type: string
                                                                      nullable: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                seccompProfile:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    localhostProfile:
                                                                      type: string
                                                                      nullable: true
                                                                    type:
                                                                      type: string
                                                                      nullable: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                windowsOptions:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    gmsaCredentialSpec:
                                                                      type: string
                                                                      nullable: true
                                                                    gmsaCredentialSpecName:
                                                                      type: string
                                                                      nullable: true
                                                                    hostProcess:
                                                                      type: boolean
                                                                      nullable: true
                                                                    runAsUserName:
                                                                      type: string
                                                                      nullable: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            startupProbe:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                exec:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    command:
                                                                      type: array
                                                                      items:
                                                                        type: string
                                                                      nullable: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                failureThreshold:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                grpc:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    port:
                                                                      type: integer
                                                                      format: int32
                                                                      nullable: true
                                                                    service:
                                                                      type: string
                                                                      default: ''
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                httpGet:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    host:
                                                                      type: string
                                                                      nullable: true
                                                                    httpHeaders:
                                                                      type: array
                                                                      items:
                                                                        type: object
                                                                        properties:
                                                                          name:
                                                                            type: string
                                                                            nullable: true
                                                                          value:
                                                                            type: string
                                                                            nullable: true
                                                                        x-kubernetes-preserve-unknown-fields: true
                                                                      nullable: true
                                                                    path:
                                                                      type: string
                                                                      nullable: true
                                                                    port:
                                                                      nullable: true
                                                                      x-kubernetes-int-or-string: true
                                                                    scheme:
                                                                      type: string
                                                                      nullable: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                initialDelaySeconds:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                periodSeconds:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                successThreshold:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                tcpSocket:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    host:
                                                                      type: string
                                                                      nullable: true
                                                                    port:
                                                                      nullable: true
                                                                      x-kubernetes-int-or-string: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                terminationGracePeriodSeconds:
                                                                  type: integer
                                                                  format: int64
                                                                  nullable: true
                                                                timeoutSeconds:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            stdin:
                                                              type: boolean
                                                              nullable: true
                                                            stdinOnce:
                                                              type: boolean
                                                              nullable: true
                                                            terminationMessagePath:
                                                              type: string
                                                              nullable: true
                                                            terminationMessagePolicy:
                                                              type: string
                                                              nullable: true
                                                            tty:
                                                              type: boolean
                                                              nullable: true
                                                            volumeDevices:
                                                              type: array
                                                              items:
                                                                type: object
                                                                properties:
                                                                  devicePath:
                                                                    type: string
                                                                    nullable: true
                                                                  name:
                                                                    type: string
                                                                    nullable: true
                                                                x-kubernetes-preserve-unknown-fields: true
                                                              nullable: true
                                                            volumeMounts:
                                                              type: array
                                                              items:
                                                                type: object
                                                                properties:
                                                                  mountPath:
                                                                    type: string
                                                                    nullable: true
                                                                  mountPropagation:
                                                                    type: string
                                                                    nullable: true
                                                                  name:
                                                                    type: string
                                                                    nullable: true
                                                                  readOnly:
                                                                    type: boolean
                                                                    nullable: true
                                                                  recursiveReadOnly:
                                                                    type: string
                                                                    nullable: true
                                                                  subPath:
                                                                    type: string
                                                                    nullable: true
                                                                  subPathExpr:
                                                                    type: string
                                                                    nullable: true
                                                                x-kubernetes-preserve-unknown-fields: true
                                                              nullable: true
                                                            workingDir:
                                                              type: string
                                                              nullable: true
                                                          x-kubernetes-preserve-unknown-fields: true
                                                        nullable: true
                                                      nodeName:
                                                        type: string
                                                        nullable: true
                                                      nodeSelector:
                                                        type: object
                                                        additionalProperties:
                                                          type: string
                                                          nullable: true
                                                        nullable: true
                                                      os:
                                                        nullable: true
                                                        type: object
                                                        properties:
                                                          name:
                                                            type: string
                                                            nullable: true
                                                        x-kubernetes-preserve-unknown-fields: true
                                                      overhead:
                                                        type: object
                                                        additionalProperties:
                                                          nullable: true
                                                          x-kubernetes-preserve-unknown-fields: true
                                                          pattern: ^\s*[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                                          maxItems: 0
                                                          maxProperties: 0
                                                          not:
                                                            enum:
                                                            - true
                                                            - false
                                                            - []
                                                            - {}
                                                        nullable: true
                                                      preemptionPolicy:
                                                        type: string
                                                        nullable: true
                                                      priority:
                                                        type: integer
                                                        format: int32
                                                        nullable: true
                                                      priorityClassName:
                                                        type: string
                                                        nullable: true
                                                      readinessGates:
                                                        type: array
                                                        items:
                                                          type: object
                                                          properties:
                                                            conditionType:
                                                              type: string
                                                              nullable: true
                                                          x-kubernetes-preserve-unknown-fields: true
                                                        nullable: true
                                                      resourceClaims:
                                                        type: array
                                                        items:
                                                          type: object
                                                          properties:
                                                            name:
                                                              type: string
                                                              nullable: true
                                                            resourceClaimName:
                                                              type: string
                                                              nullable: true
                                                            resourceClaimTemplateName:
                                                              type: string
                                                              nullable: true
                                                          x-kubernetes-preserve-unknown-fields: true
                                                        nullable: true
                                                      resources:
                                                        nullable: true
                                                        type: object
                                                        properties:
                                                          claims:
                                                            type: array
                                                            items:
                                                              type: object
                                                              properties:
                                                                name:
                                                                  type: string
                                                                  nullable: true
                                                                request:
                                                                  type: string
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            nullable: true
                                                          limits:
                                                            type: object
                                                            additionalProperties:
                                                              nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                              pattern: ^\s*[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                                              maxItems: 0
                                                              maxProperties: 0
                                                              not:
                                                                enum:
                                                                - true
                                                                - false
                                                                - []
                                                                - {}
                                                            nullable: true
                                                          requests:
                                                            type: object
                                                            additionalProperties:
                                                              nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                              pattern: ^\s*[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                                              maxItems: 0
                                                              maxProperties: 0
                                                              not:
                                                                enum:
                                                                - true
                                                                - false
                                                                - []
                                                                - {}
                                                            nullable: true
                                                        x-kubernetes-preserve-unknown-fields: true
                                                      restartPolicy:
                                                        type: string
                                                        nullable: true
                                                      runtimeClassName:
                                                        type: string
                                                        nullable: true
                                                      schedulerName:
                                                        type: string
                                                        nullable: true
                                                      schedulingGates:
                                                        type: array
                                                        items:
                                                          type: object
                                                          properties:
                                                            name:
                                                              type: string
                                                              nullable: true
                                                          x-kubernetes-preserve-unknown-fields: true
                                                        nullable: true
                                                      securityContext:
                                                        nullable: true
                                                        type: object
                                                        properties:
                                                          appArmorProfile:
                                                            nullable: true
                                                            type: object
                                                            properties:
                                                              localhostProfile:
                                                                type: string
                                                                nullable: true
                                                              type:
                                                                type: string
                                                                nullable: true
                                                            x-kubernetes-preserve-unknown-fields: true
                                                          fsGroup:
                                                            type: integer
                                                            format: int64
                                                            nullable: true
                                                          fsGroupChangePolicy:
                                                            type: string
                                                            nullable: true
                                                          runAsGroup:
                                                            type: integer
                                                            format: int64
                                                            nullable: true
                                                          runAsNonRoot:
                                                            type: boolean
                                                            nullable: true
                                                          runAsUser:
                                                            type: integer
                                                            format: int64
                                                            nullable: true
                                                          seLinuxChangePolicy:
                                                            type: string
                                                            nullable: true
                                                          seLinuxOptions:
                                                            nullable: true
                                                            type: object
                                                            properties:
                                                              level:
                                                                type: string
                                                                nullable: true
                                                              role:
                                                                type: string
                                                                nullable: true
                                                              type:
                                                                type: string
                                                                nullable: true
                                                              user:
                                                                type: string
                                                                nullable: true
                                                            x-kubernetes-preserve-unknown-fields: true
                                                          seccompProfile:
                                                            nullable: true
                                                            type: object
                                                            properties:
                                                              localhostProfile:
                                                                type: string
                                                                nullable: true
                                                              type:
                                                                type: string
                                                                nullable: true
                                                            x-kubernetes-preserve-unknown-fields: true
                                                          supplementalGroups:
                                                            type: array
                                                            items:
                                                              type: integer
                                                              format: int64
                                                            nullable: true
                                                          supplementalGroupsPolicy:
                                                            type: string
                                                            nullable: true
                                                          sysctls:
                                                            type: array
                                                            items:
                                                              type: object
                                                              properties:
                                                                name:
                                                                  type: string
                                                                  nullable: true
                                                                value:
                                                                  type: string
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            nullable: true
                                                          windowsOptions:
                                                            nullable: true
                                                            type: object
                                                            properties:
                                                              gmsaCredentialSpec:
                                                                type: string
                                                                nullable: true
                                                              gmsaCredentialSpecName:
                                                                type: string
                                                                nullable: true
                                                              hostProcess:
                                                                type: boolean
                                                                nullable: true
                                                              runAsUserName:
                                                                type: string
                                                                nullable: true
                                                            x-kubernetes-preserve-unknown-fields: true
                                                        x-kubernetes-preserve-unknown-fields: true
                                                      serviceAccount:
                                                        type: string
                                                        nullable: true
                                                      serviceAccountName:
                                                        type: string
                                                        nullable: true
                                                      setHostnameAsFQDN:
                                                        type: boolean
                                                        nullable: true
                                                      shareProcessNamespace:
                                                        type: boolean
                                                        nullable: true
                                                      subdomain:
                                                        type: string
                                                        nullable: true
                                                      terminationGracePeriodSeconds:
                                                        type: integer
                                                        format: int64
                                                        nullable: true
                                                      tolerations:
                                                        type: array
                                                        items:
                                                          type: object
                                                          properties:
                                                            effect:
                                                              type: string
                                                              nullable: true
                                                            key:
                                                              type: string
                                                              nullable: true
                                                            operator:
                                                              type: string
                                                              nullable: true
                                                            tolerationSeconds:
                                                              type: integer
                                                              format: int64
                                                              nullable: true
                                                            value:
                                                              type: string
                                                              nullable: true
                                                          x-kubernetes-preserve-unknown-fields: true
                                                        nullable: true
                                                      topologySpreadConstraints:
                                                        type: array
                                                        items:
                                                          type: object
                                                          properties:
                                                            labelSelector:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                matchExpressions:
                                                                  type: array
                                                                  items:
                                                                    type: object
                                                                    properties:
                                                                      key:
                                                                        type: string
                                                                        nullable: true
                                                                      operator:
                                                                        type: string
                                                                        nullable: true
                                                                      values:
                                                                        type: array
                                                                        items:
                                                                          type: string
                                                                        nullable: true
                                                                    x-kubernetes-preserve-unknown-fields: true
                                                                  nullable: true
                                                                matchLabels:
                                                                  type: object
                                                                  additionalProperties:
                                                                    type: string
                                                                    nullable: true
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            matchLabelKeys:
                                                              type: array
                                                              items:
                                                                type: string
                                                              nullable: true
                                                            maxSkew:
                                                              type: integer
                                                              format: int32
                                                              nullable: true
                                                            minDomains:
                                                              type: integer
                                                              format: int32
                                                              nullable: true
                                                            nodeAffinityPolicy:
                                                              type: string
                                                              nullable: true
                                                            nodeTaintsPolicy:
                                                              type: string
                                                              nullable: true
                                                            topologyKey:
                                                              type: string
                                                              nullable: true
                                                            whenUnsatisfiable:
                                                              type: string
                                                              nullable: true
                                                          x-kubernetes-preserve-unknown-fields: true
                                                        nullable: true
                                                      volumes:
                                                        type: array
                                                        items:
                                                          type: object
                                                          properties:
                                                            awsElasticBlockStore:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                fsType:
                                                                  type: string
                                                                  nullable: true
                                                                partition:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                readOnly:
                                                                  type: boolean
                                                                  nullable: true
                                                                volumeID:
                                                                  type: string
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            azureDisk:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                cachingMode:
                                                                  type: string
                                                                  default: ReadWrite
                                                                diskName:
                                                                  type: string
                                                                  nullable: true
                                                                diskURI:
                                                                  type: string
                                                                  nullable: true
                                                                fsType:
                                                                  type: string
                                                                  default: ext4
                                                                kind:
                                                                  type: string
                                                                  default: Shared
                                                                readOnly:
                                                                  type: boolean
                                                                  default: false
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            azureFile:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                readOnly:
                                                                  type: boolean
                                                                  nullable: true
                                                                secretName:
                                                                  type: string
                                                                  nullable: true
                                                                shareName:
                                                                  type: string
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            cephfs:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                monitors:
                                                                  type: array
                                                                  items:
                                                                    type: string
                                                                  nullable: true
                                                                path:
                                                                  type: string
                                                                  nullable: true
                                                                readOnly:
                                                                  type: boolean
                                                                  nullable: true
                                                                secretFile:
                                                                  type: string
                                                                  nullable: true
                                                                secretRef:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    name:
                                                                      type: string
                                                                      default: ''
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                user:
                                                                  type: string
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            cinder:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                fsType:
                                                                  type: string
                                                                  nullable: true
                                                                readOnly:
                                                                  type: boolean
                                                                  nullable: true
                                                                secretRef:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    name:
                                                                      type: string
                                                                      default: ''
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                volumeID:
                                                                  type: string
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            configMap:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                defaultMode:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                items:
                                                                  type: array
                                                                  items:
                                                                    type: object
                                                                    properties:
                                                                      key:
                                                                        type: string
                                                                        nullable: true
                                                                      mode:
                                                                        type: integer
                                                                        format: int32
                                                                        nullable: true
                                                                      path:
                                                                        type: string
                                                                        nullable: true
                                                                    x-kubernetes-preserve-unknown-fields: true
                                                                  nullable: true
                                                                name:
                                                                  type: string
                                                                  default: ''
                                                                optional:
                                                                  type: boolean
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            csi:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                driver:
                                                                  type: string
                                                                  nullable: true
                                                                fsType:
                                                                  type: string
                                                                  nullable: true
                                                                nodePublishSecretRef:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    name:
                                                                      type: string
                                                                      default: ''
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                readOnly:
                                                                  type: boolean
                                                                  nullable: true
                                                                volumeAttributes:
                                                                  type: object
                                                                  additionalProperties:
                                                                    type: string
                                                                    nullable: true
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            downwardAPI:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                defaultMode:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                items:
                                                                  type: array
                                                                  items:
                                                                    type: object
                                                                    properties:
                                                                      fieldRef:
                                                                        nullable: true
                                                                        type: object
                                                                        properties:
                                                                          apiVersion:
                                                                            type: string
                                                                            nullable: true
                                                                          fieldPath:
                                                                            type: string
                                                                            nullable: true
                                                                        x-kubernetes-preserve-unknown-fields: true
                                                                      mode:
                                                                        type: integer
                                                                        format: int32
                                                                        nullable: true
                                                                      path:
                                                                        type: string
                                                                        nullable: true
                                                                      resourceFieldRef:
                                                                        nullable: true
                                                                        type: object
                                                                        properties:
                                                                          containerName:
                                                                            type: string
                                                                            nullable: true
                                                                          divisor:
                                                                            nullable: true
                                                                            x-kubernetes-preserve-unknown-fields: true
                                                                            pattern: ^\s*[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                                                            maxItems: 0
                                                                            maxProperties: 0
                                                                            not:
                                                                              enum:
                                                                              - true
                                                                              - false
                                                                              - []
                                                                              - {}
                                                                          resource:
                                                                            type: string
                                                                            nullable: true
                                                                        x-kubernetes-preserve-unknown-fields: true
                                                                    x-kubernetes-preserve-unknown-fields: true
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            emptyDir:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                medium:
                                                                  type: string
                                                                  nullable: true
                                                                sizeLimit:
                                                                  nullable: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                  pattern: ^\s*[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                                                  maxItems: 0
                                                                  maxProperties: 0
                                                                  not:
                                                                    enum:
                                                                    - true
                                                                    - false
                                                                    - []
                                                                    - {}
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            ephemeral:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                volumeClaimTemplate:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    metadata:
                                                                      nullable: true
                                                                      type: object
                                                                      properties:
                                                                        labels:
                                                                          type: object
                                                                          additionalProperties:
                                                                            type: string
                                                                            nullable: true
                                                                          nullable: true
                                                                        annotations:
                                                                          type: object
                                                                          additionalProperties:
                                                                            type: string
                                                                            nullable: true
                                                                          nullable: true
                                                                      x-kubernetes-preserve-unknown-fields: true
                                                                    spec:
                                                                      nullable: true
                                                                      type: object
                                                                      properties:
                                                                        accessModes:
                                                                          type: array
                                                                          items:
                                                                            type: string
                                                                          nullable: true
                                                                        dataSource:
                                                                          nullable: true
                                                                          type: object
                                                                          properties:
                                                                            apiGroup:
                                                                              type: string
                                                                              nullable: true
                                                                            kind:
                                                                              type: string
                                                                              nullable: true
                                                                            name:
                                                                              type: string
                                                                              nullable: true
                                                                          x-kubernetes-preserve-unknown-fields: true
                                                                        dataSourceRef:
                                                                          nullable: true
                                                                          type: object
                                                                          properties:
                                                                            apiGroup:
                                                                              type: string
                                                                              nullable: true
                                                                            kind:
                                                                              type: string
                                                                              nullable: true
                                                                            name:
                                                                              type: string
                                                                              nullable: true
                                                                            namespace:
                                                                              type: string
                                                                              nullable: true
                                                                          x-kubernetes-preserve-unknown-fields: true
                                                                        resources:
                                                                          nullable: true
                                                                          type: object
                                                                          properties:
                                                                            limits:
                                                                              type: object
                                                                              additionalProperties:
                                                                                nullable: true
                                                                                x-kubernetes-preserve-unknown-fields: true
                                                                                pattern: ^\s*[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                                                                maxItems: 0
                                                                                maxProperties: 0
                                                                                not:
                                                                                  enum:
                                                                                  - true
                                                                                  - false
                                                                                  - []
                                                                                  - {}
                                                                              nullable: true
                                                                            requests:
                                                                              type: object
                                                                              additionalProperties:
                                                                                nullable: true
                                                                                x-kubernetes-preserve-unknown-fields: true
                                                                                pattern: ^\s*[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                                                                maxItems: 0
                                                                                maxProperties: 0
                                                                                not:
                                                                                  enum:
                                                                                  - true
                                                                                  - false
                                                                                  - []
                                                                                  - {}
                                                                              nullable: true
                                                                          x-kubernetes-preserve-unknown-fields: true
                                                                        selector:
                                                                          nullable: true
                                                                          type: object
                                                                          properties:
                                                                            matchExpressions:
                                                                              type: array
                                                                              items:
                                                                                type: object
                                                                                properties:
                                                                                  key:
                                                                                    type: string
                                                                                    nullable: true
                                                                                  operator:
                                                                                    type: string
                                                                                    nullable: true
                                                                                  values:
                                                                                    type: array
                                                                                    items:
                                                                                      type: string
                                                                                    nullable: true
                                                                                x-kubernetes-preserve-unknown-fields: true
                                                                              nullable: true
                                                                            matchLabels:
                                                                              type: object
                                                                              additionalProperties:
                                                                                type: string
                                                                                nullable: true
                                                                              nullable: true
                                                                          x-kubernetes-preserve-unknown-fields: true
                                                                        storageClassName:
                                                                          type: string
                                                                          nullable: true
                                                                        volumeAttributesClassName:
                                                                          type: string
                                                                          nullable: true
                                                                        volumeMode:
                                                                          type: string
                                                                          nullable: true
                                                                        volumeName:
                                                                          type: string
                                                                          nullable: true
                                                                      x-kubernetes-preserve-unknown-fields: true
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            fc:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                fsType:
                                                                  type: string
                                                                  nullable: true
                                                                lun:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                readOnly:
                                                                  type: boolean
                                                                  nullable: true
                                                                targetWWNs:
                                                                  type: array
                                                                  items:
                                                                    type: string
                                                                  nullable: true
                                                                wwids:
                                                                  type: array
                                                                  items:
                                                                    type: string
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            flexVolume:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                driver:
                                                                  type: string
                                                                  nullable: true
                                                                fsType:
                                                                  type: string
                                                                  nullable: true
                                                                options:
                                                                  type: object
                                                                  additionalProperties:
                                                                    type: string
                                                                    nullable: true
                                                                  nullable: true
                                                                readOnly:
                                                                  type: boolean
                                                                  nullable: true
                                                                secretRef:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    name:
                                                                      type: string
                                                                      default: ''
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            flocker:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                datasetName:
                                                                  type: string
                                                                  nullable: true
                                                                datasetUUID:
                                                                  type: string
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            gcePersistentDisk:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                fsType:
                                                                  type: string
                                                                  nullable: true
                                                                partition:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                pdName:
                                                                  type: string
                                                                  nullable: true
                                                                readOnly:
                                                                  type: boolean
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            gitRepo:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                directory:
                                                                  type: string
                                                                  nullable: true
                                                                repository:
                                                                  type: string
                                                                  nullable: true
                                                                revision:
                                                                  type: string
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            glusterfs:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                endpoints:
                                                                  type: string
                                                                  nullable: true
                                                                path:
                                                                  type: string
                                                                  nullable: true
                                                                readOnly:
                                                                  type: boolean
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            hostPath:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                path:
                                                                  type: string
                                                                  nullable: true
                                                                type:
                                                                  type: string
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            image:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                pullPolicy:
                                                                  type: string
                                                                  nullable: true
                                                                reference:
                                                                  type: string
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            iscsi:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                chapAuthDiscovery:
                                                                  type: boolean
                                                                  nullable: true
                                                                chapAuthSession:
                                                                  type: boolean
                                                                  nullable: true
                                                                fsType:
                                                                  type: string
                                                                  nullable: true
                                                                initiatorName:
                                                                  type: string
                                                                  nullable: true
                                                                iqn:
                                                                  type: string
                                                                  nullable: true
                                                                iscsiInterface:
                                                                  type: string
                                                                  default: default
                                                                lun:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                portals:
                                                                  type: array
                                                                  items:
                                                                    type: string
                                                                  nullable: true
                                                                readOnly:
                                                                  type: boolean
                                                                  nullable: true
                                                                secretRef:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    name:
                                                                      type: string
                                                                      default: ''
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                targetPortal:
                                                                  type: string
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            name:
                                                              type: string
                                                              nullable: true
                                                            nfs:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                path:
                                                                  type: string
                                                                  nullable: true
                                                                readOnly:
                                                                  type: boolean
                                                                  nullable: true
                                                                server:
                                                                  type: string
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            persistentVolumeClaim:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                claimName:
                                                                  type: string
                                                                  nullable: true
                                                                readOnly:
                                                                  type: boolean
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            photonPersistentDisk:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                fsType:
                                                                  type: string
                                                                  nullable: true
                                                                pdID:
                                                                  type: string
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            portworxVolume:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                fsType:
                                                                  type: string
                                                                  nullable: true
                                                                readOnly:
                                                                  type: boolean
                                                                  nullable: true
                                                                volumeID:
                                                                  type: string
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            projected:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                defaultMode:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                sources:
                                                                  type: array
                                                                  items:
                                                                    type: object
                                                                    properties:
                                                                      clusterTrustBundle:
                                                                        nullable: true
                                                                        type: object
                                                                        properties:
                                                                          labelSelector:
                                                                            nullable: true
                                                                            type: object
                                                                            properties:
                                                                              matchExpressions:
                                                                                type: array
                                                                                items:
                                                                                  type: object
                                                                                  properties:
                                                                                    key:
                                                                                      type: string
                                                                                      nullable: true
                                                                                    operator:
                                                                                      type: string
                                                                                      nullable: true
                                                                                    values:
                                                                                      type: array
                                                                                      items:
                                                                                        type: string
                                                                                      nullable: true
                                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                                nullable: true
                                                                              matchLabels:
                                                                                type: object
                                                                                additionalProperties:
                                                                                  type: string
                                                                                  nullable: true
                                                                                nullable: true
                                                                            x-kubernetes-preserve-unknown-fields: true
                                                                          name:
                                                                            type: string
                                                                            nullable: true
                                                                          optional:
                                                                            type: boolean
                                                                            nullable: true
                                                                          path:
                                                                            type: string
                                                                            nullable: true
                                                                          signerName:
                                                                            type: string
                                                                            nullable: true
                                                                        x-kubernetes-preserve-unknown-fields: true
                                                                      configMap:
                                                                        nullable: true
                                                                        type: object
                                                                        properties:
                                                                          items:
                                                                            type: array
                                                                            items:
                                                                              type: object
                                                                              properties:
                                                                                key:
                                                                                  type: string
                                                                                  nullable: true
                                                                                mode:
                                                                                  type: integer
                                                                                  format: int32
                                                                                  nullable: true
                                                                                path:
                                                                                  type: string
                                                                                  nullable: true
                                                                              x-kubernetes-preserve-unknown-fields: true
                                                                            nullable: true
                                                                          name:
                                                                            type: string
                                                                            default: ''
                                                                          optional:
                                                                            type: boolean
                                                                            nullable: true
                                                                        x-kubernetes-preserve-unknown-fields: true
                                                                      downwardAPI:
                                                                        nullable: true
                                                                        type: object
                                                                        properties:
                                                                          items:
                                                                            type: array
                                                                            items:
                                                                              type: object
                                                                              properties:
                                                                                fieldRef:
                                                                                  nullable: true
                                                                                  type: object
                                                                                  properties:
                                                                                    apiVersion:
                                                                                      type: string
                                                                                      nullable: true
                                                                                    fieldPath:
                                                                                      type: string
                                                                                      nullable: true
                                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                                mode:
                                                                                  type: integer
                                                                                  format: int32
                                                                                  nullable: true
                                                                                path:
                                                                                  type: string
                                                                                  nullable: true
                                                                                resourceFieldRef:
                                                                                  nullable: true
                                                                                  type: object
                                                                                  properties:
                                                                                    containerName:
                                                                                      type: string
                                                                                      nullable: true
                                                                                    divisor:
                                                                                      nullable: true
                                                                                      x-kubernetes-preserve-unknown-fields: true
                                                                                      pattern: ^\s*[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                                                                      maxItems: 0
                                                                                      maxProperties: 0
                                                                                      not:
                                                                                        enum:
                                                                                        - true
                                                                                        - false
                                                                                        - []
                                                                                        - {}
                                                                                    resource:
                                                                                      type: string
                                                                                      nullable: true
                                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                              x-kubernetes-preserve-unknown-fields: true
                                                                            nullable: true
                                                                        x-kubernetes-preserve-unknown-fields: true
                                                                      podCertificate:
                                                                        nullable: true
                                                                        type: object
                                                                        properties:
                                                                          certificateChainPath:
                                                                            type: string
                                                                            nullable: true
                                                                          credentialBundlePath:
                                                                            type: string
                                                                            nullable: true
                                                                          keyPath:
                                                                            type: string
                                                                            nullable: true
                                                                          keyType:
                                                                            type: string
                                                                            nullable: true
                                                                          maxExpirationSeconds:
                                                                            type: integer
                                                                            format: int32
                                                                            nullable: true
                                                                          signerName:
                                                                            type: string
                                                                            nullable: true
                                                                        x-kubernetes-preserve-unknown-fields: true
                                                                      secret:
                                                                        nullable: true
                                                                        type: object
                                                                        properties:
                                                                          items:
                                                                            type: array
                                                                            items:
                                                                              type: object
                                                                              properties:
                                                                                key:
                                                                                  type: string
                                                                                  nullable: true
                                                                                mode:
                                                                                  type: integer
                                                                                  format: int32
                                                                                  nullable: true
                                                                                path:
                                                                                  type: string
                                                                                  nullable: true
                                                                              x-kubernetes-preserve-unknown-fields: true
                                                                            nullable: true
                                                                          name:
                                                                            type: string
                                                                            default: ''
                                                                          optional:
                                                                            type: boolean
                                                                            nullable: true
                                                                        x-kubernetes-preserve-unknown-fields: true
                                                                      serviceAccountToken:
                                                                        nullable: true
                                                                        type: object
                                                                        properties:
                                                                          audience:
                                                                            type: string
                                                                            nullable: true
                                                                          expirationSeconds:
                                                                            type: integer
                                                                            format: int64
                                                                            nullable: true
                                                                          path:
                                                                            type: string
                                                                            nullable: true
                                                                        x-kubernetes-preserve-unknown-fields: true
                                                                    x-kubernetes-preserve-unknown-fields: true
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            quobyte:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                group:
                                                                  type: string
                                                                  nullable: true
                                                                readOnly:
                                                                  type: boolean
                                                                  nullable: true
                                                                registry:
                                                                  type: string
                                                                  nullable: true
                                                                tenant:
                                                                  type: string
                                                                  nullable: true
                                                                user:
                                                                  type: string
                                                                  nullable: true
                                                                volume:
                                                                  type: string
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            rbd:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                fsType:
                                                                  type: string
                                                                  nullable: true
                                                                image:
                                                                  type: string
                                                                  nullable: true
                                                                keyring:
                                                                  type: string
                                                                  default: /etc/ceph/keyring
                                                                monitors:
                                                                  type: array
                                                                  items:
                                                                    type: string
                                                                  nullable: true
                                                                pool:
                                                                  type: string
                                                                  default: rbd
                                                                readOnly:
                                                                  type: boolean
                                                                  nullable: true
                                                                secretRef:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    name:
                                                                      type: string
                                                                      default: ''
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                user:
                                                                  type: string
                                                                  default: admin
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            scaleIO:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                fsType:
                                                                  type: string
                                                                  default: xfs
                                                                gateway:
                                                                  type: string
                                                                  nullable: true
                                                                protectionDomain:
                                                                  type: string
                                                                  nullable: true
                                                                readOnly:
                                                                  type: boolean
                                                                  nullable: true
                                                                secretRef:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    name:
                                                                      type: string
                                                                      default: ''
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                sslEnabled:
                                                                  type: boolean
                                                                  nullable: true
                                                                storageMode:
                                                                  type: string
                                                                  default: ThinProvisioned
                                                                storagePool:
                                                                  type: string
                                                                  nullable: true
                                                                system:
                                                                  type: string
                                                                  nullable: true
                                                                volumeName:
                                                                  type: string
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            secret:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                defaultMode:
                                                                  type: integer
                                                                  format: int32
                                                                  nullable: true
                                                                items:
                                                                  type: array
                                                                  items:
                                                                    type: object
                                                                    properties:
                                                                      key:
                                                                        type: string
                                                                        nullable: true
                                                                      mode:
                                                                        type: integer
                                                                        format: int32
                                                                        nullable: true
                                                                      path:
                                                                        type: string
                                                                        nullable: true
                                                                    x-kubernetes-preserve-unknown-fields: true
                                                                  nullable: true
                                                                optional:
                                                                  type: boolean
                                                                  nullable: true
                                                                secretName:
                                                                  type: string
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            storageos:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                fsType:
                                                                  type: string
                                                                  nullable: true
                                                                readOnly:
                                                                  type: boolean
                                                                  nullable: true
                                                                secretRef:
                                                                  nullable: true
                                                                  type: object
                                                                  properties:
                                                                    name:
                                                                      type: string
                                                                      default: ''
                                                                  x-kubernetes-preserve-unknown-fields: true
                                                                volumeName:
                                                                  type: string
                                                                  nullable: true
                                                                volumeNamespace:
                                                                  type: string
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            vsphereVolume:
                                                              nullable: true
                                                              type: object
                                                              properties:
                                                                fsType:
                                                                  type: string
                                                                  nullable: true
                                                                storagePolicyID:
                                                                  type: string
                                                                  nullable: true
                                                                storagePolicyName:
                                                                  type: string
                                                                  nullable: true
                                                                volumePath:
                                                                  type: string
                                                                  nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                          x-kubernetes-preserve-unknown-fields: true
                                                        nullable: true
                                                    x-kubernetes-preserve-unknown-fields: true
                                    required:
                                    - name
                                  description: The jobs to patch.
                  required:
                  - manager
                maxItems: 16
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - manager
                description: Changes to the runtime, applied in order. They may change
                  while the job is suspended.
              suspend:
                type: boolean
                default: false
                description: While this is true, no pod of the job runs.
              activeDeadlineSeconds:
                type: integer
                format: int64
                minimum: 1
                description: The job fails this long after it was created or last
                  resumed.
              managedBy:
                type: string
                x-kubernetes-validations:
                - rule: self == oldSelf
                  message: managedBy is immutable
                description: The controller in charge. Farshore leaves the job alone
                  if this names another.
                default: trainer.kubeflow.org/trainjob-controller
            required:
            - runtimeRef
            x-kubernetes-validations:
            - rule: self.managedBy in ['trainer.kubeflow.org/trainjob-controller',
                'kueue.x-k8s.io/multikueue']
              message: spec.managedBy must be trainer.kubeflow.org/trainjob-controller
                or kueue.x-k8s.io/multikueue
            - rule: '(has(self.trainer) && has(self.trainer.numNodes) ? self.trainer.numNodes
                : 0) == (has(oldSelf.trainer) && has(oldSelf.trainer.numNodes) ? oldSelf.trainer.numNodes
                : 0)'
              message: spec.trainer.numNodes is immutable
            - rule: '(has(self.trainer) && has(self.trainer.numProcPerNode) ? self.trainer.numProcPerNode
                : 0) == (has(oldSelf.trainer) && has(oldSelf.trainer.numProcPerNode)
                ? oldSelf.trainer.numProcPerNode : 0)'
              message: spec.trainer.numProcPerNode is immutable
            - rule: 'self.suspend || oldSelf.suspend || (has(self.runtimePatches)
                ? has(oldSelf.runtimePatches) && self.runtimePatches == oldSelf.runtimePatches
                : !has(oldSelf.runtimePatches))'
              message: spec.runtimePatches may change only while the job is suspended
          status:
            type: object
            description: The job's observed state.
            properties:
              conditions:
                type: array
                items:
                  type: object
                  description: A state that the job has entered.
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
                    lastUpdateTime:
                      type: string
                      format: date-time
                      description: When this entry was last set.
                  required:
                  - type
                  - status
                description: What has happened to the object, and what it waits for.
              replicaStatuses:
                type: object
                additionalProperties:
                  type: object
                  description: The pods of one type.
                  properties:
                    active:
                      type: integer
                      format: int64
                      description: Pods that are running.
                    succeeded:
                      type: integer
                      format: int64
                      description: Replicas that have succeeded, whether or not their
                        pods still exist.
                    failed:
                      type: integer
                      format: int64
                      description: Pods that have failed and will not be replaced.
                    selector:
                      type: string
                      description: Selects these pods, for the scale subresource.
                    labelSelector:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      description: Not set; see selector.
                description: Counts of pods, by replica type.
              startTime:
                type: string
                format: date-time
                description: When the job began to create pods, or was last resumed.
              completionTime:
                type: string
                format: date-time
                description: When it succeeded or failed.
              lastReconcileTime:
                type: string
                format: date-time
                description: When this status was last written.
              restartCount:
                type: integer
                format: int64
                description: How many of those restarts count against maxRestarts.
              retryTime:
                type: string
                format: date-time
                description: After a failure, no pod is created before this time.
              failureCause:
                type: string
                enum:
                - PodFailed
                - BackoffLimitExceeded
                - DeadlineExceeded
                - InvalidSpec
                - PublishFailed
                description: Why the job failed.
              pods:
                type: object
                additionalProperties:
                  type: object
                  description: What must be known of a pod even if it disappears.
                  properties:
                    uid:
                      type: string
                      description: The UID, which distinguishes the pod from its replacement.
                    fate:
                      type: string
                      enum:
                      - Started
                      - Succeeded
                      - Failed
                      - Discarded
                      description: A Discarded pod is being deleted, and how it ends
                        no longer counts.
                    restarts:
                      type: integer
                      format: int64
                      description: Restarts of its containers that restartCount includes.
                  required:
                  - uid
                  - fate
                x-kubernetes-map-type: atomic
                description: 'By name, until the job ends: the pods that have started
                  or are being deleted.'
              state:
                type: string
                enum:
                - Blocked
                - Complete
                - Failed
                - Pending
                - Restarting
                - Running
                - Suspended
                description: The state in a word.
              jobsStatus:
                type: array
                items:
                  type: object
                  description: The Jobs of one replicated job. These are counts of
                    Jobs, not of pods.
                  properties:
                    name:
                      type: string
                      description: The replicated job.
                    active:
                      type: integer
                      format: int64
                      description: Jobs that have a live pod.
                    ready:
                      type: integer
                      format: int64
                      description: Unfinished Jobs whose pods are all ready or have
                        succeeded.
                    succeeded:
                      type: integer
                      format: int64
                      description: Jobs whose pods have all succeeded.
                    failed:
                      type: integer
                      format: int64
                      description: Jobs that have passed their backoff limit.
                    suspended:
                      type: integer
                      format: int64
                      description: Jobs that are suspended.
                  required:
                  - name
                description: Counts of Jobs, by replicated job.
              failedPods:
                type: object
                additionalProperties:
                  type: integer
                  format: int64
                description: By Job, the pods that have failed since all were last
                  replaced.
              restartAttempt:
                type: integer
                format: int64
                description: How often all pods have been replaced.
              trainerStatus:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                description: Not set.
          apiVersion:
            type: string
          kind:
            type: string
        required:
        - spec
