# Written by `make chart` from the domains' declarations.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: trainingruntimes.trainer.kubeflow.org
  labels:
    farshore-optional: 'true'
spec:
  group: trainer.kubeflow.org
  names:
    kind: TrainingRuntime
    listKind: TrainingRuntimeList
    plural: trainingruntimes
    singular: trainingruntime
    categories:
    - farshore
  scope: Namespaced
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources: {}
    additionalPrinterColumns:
    - name: Age
      jsonPath: .metadata.creationTimestamp
      type: date
    schema:
      openAPIV3Schema:
        type: object
        description: A template for the TrainJobs of one namespace.
        properties:
          metadata:
            type: object
          spec:
            type: object
            description: How they run.
            properties:
              template:
                type: object
                description: The jobs that make up a TrainJob.
                properties:
                  metadata:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: The annotation scheduling.volcano.sh/queue-name gives
                      Volcano's queue.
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
                    description: The jobs.
                    properties:
                      replicatedJobs:
                        type: array
                        items:
                          type: object
                          description: One or more equal Jobs.
                          properties:
                            name:
                              type: string
                              description: Its name, which is part of its pods' names.
                            template:
                              type: object
                              description: What each Job runs.
                              properties:
                                metadata:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The label trainer.kubeflow.org/trainjob-ancestor-step
                                    gives the job's step.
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
                                  description: Its pods.
                                  properties:
                                    template:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The pod template. Its restartPolicy
                                        is OnFailure by default.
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
                                    parallelism:
                                      type: integer
                                      format: int64
                                      minimum: 0
                                      maximum: 2147483647
                                      description: How many pods. The default is 1,
                                        and the trainer has numNodes.
                                    completions:
                                      type: integer
                                      format: int64
                                      minimum: 0
                                      maximum: 2147483647
                                      description: Always set to the number of pods.
                                    backoffLimit:
                                      type: integer
                                      format: int64
                                      minimum: 0
                                      maximum: 2147483647
                                      description: The Job fails when failed pods
                                        exceed this, or restarts reach it. The default
                                        is 6.
                                    completionMode:
                                      type: string
                                      description: Only Indexed.
                                    podReplacementPolicy:
                                      type: string
                                      description: 'Only Failed: a pod is replaced
                                        once it has gone.'
                                    activeDeadlineSeconds:
                                      type: integer
                                      format: int64
                                      description: Not supported; use the TrainJob's.
                                    backoffLimitPerIndex:
                                      type: integer
                                      format: int64
                                      description: Not supported.
                                    managedBy:
                                      type: string
                                      description: Not supported.
                                    manualSelector:
                                      type: boolean
                                      description: Not supported.
                                    maxFailedIndexes:
                                      type: integer
                                      format: int64
                                      description: Not supported.
                                    podFailurePolicy:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: Not supported.
                                    selector:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: Not supported.
                                    successPolicy:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: Not supported.
                                    suspend:
                                      type: boolean
                                      description: Not supported; use the TrainJob's.
                                    ttlSecondsAfterFinished:
                                      type: integer
                                      format: int64
                                      description: Not supported; use that of the
                                        runtime's template.
                            replicas:
                              type: integer
                              format: int64
                              minimum: 0
                              maximum: 2147483647
                              description: How many Jobs.
                              default: 1
                            groupName:
                              type: string
                              description: Becomes the pods' label jobset.sigs.k8s.io/group-name.
                              default: default
                            dependsOn:
                              type: array
                              items:
                                type: object
                                description: An earlier job that this one waits for.
                                properties:
                                  name:
                                    type: string
                                    description: Its name.
                                  status:
                                    type: string
                                    enum:
                                    - Complete
                                    - Ready
                                    description: The state that it must reach.
                                required:
                                - name
                                - status
                              description: What must happen before its pods are created.
                          required:
                          - name
                          - template
                        description: The jobs.
                      network:
                        type: object
                        description: The Service.
                        properties:
                          enableDNSHostnames:
                            type: boolean
                            description: With false, there is no Service. The nodes
                              of an mlPolicy need it.
                          subdomain:
                            type: string
                            description: Its name. The default is the job's.
                          publishNotReadyAddresses:
                            type: boolean
                            description: Whether a pod's name resolves before the
                              pod is ready. The default is true.
                      successPolicy:
                        type: object
                        description: Which Jobs must succeed. The default is all.
                        properties:
                          operator:
                            type: string
                            enum:
                            - All
                            - Any
                            description: Whether all of them must, or one.
                          targetReplicatedJobs:
                            type: array
                            items:
                              type: string
                            description: The jobs that count. The default is all.
                        required:
                        - operator
                      failurePolicy:
                        type: object
                        description: Without one, a failed Job fails the TrainJob.
                        properties:
                          maxRestarts:
                            type: integer
                            format: int64
                            minimum: 0
                            maximum: 2147483647
                            description: How often.
                          restartStrategy:
                            type: string
                            description: Recreate or BlockingRecreate. New pods always
                              wait until the old ones have gone.
                          rules:
                            type: array
                            items:
                              type: object
                              description: What to do when certain Jobs fail.
                              properties:
                                name:
                                  type: string
                                  description: The rule's name.
                                action:
                                  type: string
                                  description: FailJobSet, RestartJobSet or RestartJobSetAndIgnoreMaxRestarts.
                                targetReplicatedJobs:
                                  type: array
                                  items:
                                    type: string
                                  description: The jobs that it applies to. The default
                                    is all.
                                onJobFailureReasons:
                                  type: array
                                  items:
                                    type: string
                                  description: The reasons that it applies to. A Job
                                    fails only with BackoffLimitExceeded.
                                onJobFailureMessagePatterns:
                                  type: array
                                  items:
                                    type: string
                                  description: Not supported.
                              required:
                              - name
                              - action
                            description: The first that matches decides.
                      startupPolicy:
                        type: object
                        description: The order in which jobs start.
                        properties:
                          startupPolicyOrder:
                            type: string
                            enum:
                            - AnyOrder
                            - InOrder
                            description: With InOrder, each waits until the one before
                              it is ready.
                        required:
                        - startupPolicyOrder
                      volumeClaimPolicies:
                        type: array
                        items:
                          type: object
                          description: Claims that the job's pods share.
                          properties:
                            templates:
                              type: array
                              items:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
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
                              description: Each gives the claim NAME-JOB, which is
                                a volume of the pods that mount NAME.
                            retentionPolicy:
                              type: object
                              description: What happens to them.
                              properties:
                                whenDeleted:
                                  type: string
                                  enum:
                                  - Delete
                                  - Retain
                                  description: Whether they are deleted with the job.
                                  default: Delete
                        description: Claims that the pods share.
                      ttlSecondsAfterFinished:
                        type: integer
                        format: int64
                        minimum: 0
                        maximum: 2147483647
                        description: The pods and the Service are deleted this long
                          after the end. The TrainJob stays.
                      coordinator:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        description: Not supported.
                      managedBy:
                        type: string
                        description: Not supported.
                      suspend:
                        type: boolean
                        description: Not supported; use the TrainJob's.
              mlPolicy:
                type: object
                description: The framework's settings.
                properties:
                  numNodes:
                    type: integer
                    format: int64
                    minimum: 1
                    maximum: 2147483647
                    description: The number of nodes, for a job that doesn't say.
                      The default is 1.
                  torch:
                    type: object
                    description: For PyTorch.
                    properties:
                      envInjection:
                        type: object
                        description: Where else they are set.
                        properties:
                          targets:
                            type: array
                            items:
                              type: object
                              description: Containers that get torchrun's variables
                                too.
                              properties:
                                jobName:
                                  type: string
                                  description: The replicated job.
                                containerNames:
                                  type: array
                                  items:
                                    type: string
                                  description: Its containers or init containers.
                              required:
                              - jobName
                            description: The containers, by job.
                  jax:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: For JAX. It has no settings.
                  xgboost:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: For XGBoost. It has no settings.
                  mpi:
                    type: object
                    description: For MPI.
                    properties:
                      numProcPerNode:
                        type: integer
                        format: int64
                        minimum: 1
                        maximum: 2147483647
                        description: Slots per node. A value of 1 gives way to the
                          number of GPUs.
                        default: 1
                      mpiImplementation:
                        type: string
                        description: Only OpenMPI, in version 4 or 5.
                        default: OpenMPI
                      sshAuthMountPath:
                        type: string
                        description: Where the SSH keys are mounted.
                        default: /root/.ssh
                      runLauncherAsNode:
                        type: boolean
                        description: Whether the launcher is one of the nodes.
                  flux:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: Not supported.
                x-kubernetes-validations:
                - rule: '[has(self.torch), has(self.jax), has(self.xgboost), has(self.mpi),
                    has(self.flux)].filter(each, each).size() <= 1'
                  message: mlPolicy may have only one of torch, jax, xgboost, mpi
                    and flux
              podGroupPolicy:
                type: object
                description: Gang scheduling.
                properties:
                  coscheduling:
                    type: object
                    description: For scheduler-plugins.
                    properties:
                      scheduleTimeoutSeconds:
                        type: integer
                        format: int64
                        description: How long some pods are held while the scheduler
                          waits for the rest.
                        default: 60
                  volcano:
                    type: object
                    description: For Volcano.
                    properties:
                      networkTopology:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        description: Passed on to the PodGroup.
          apiVersion:
            type: string
          kind:
            type: string
        required:
        - spec
