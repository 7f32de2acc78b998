# Written by `make chart` from the domains' declarations.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: mpijobs.kubeflow.org
  labels:
    farshore-optional: 'true'
spec:
  group: kubeflow.org
  names:
    kind: MPIJob
    listKind: MPIJobList
    plural: mpijobs
    singular: mpijob
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Age
      jsonPath: .metadata.creationTimestamp
      type: date
    - name: State
      jsonPath: .status.conditions[-1:].type
      type: string
    schema:
      openAPIV3Schema:
        type: object
        description: A launcher that runs mpirun, and the workers that it starts processes
          in.
        properties:
          metadata:
            type: object
          spec:
            type: object
            properties:
              mpiReplicaSpecs:
                type: object
                additionalProperties:
                  type: object
                  description: The pods of one type.
                  properties:
                    replicas:
                      type: integer
                      format: int64
                      minimum: 0
                      maximum: 2147483647
                      description: How many. The default is 1, but 0 for the workers
                        of an MPIJob.
                    restartPolicy:
                      type: string
                      description: Never, OnFailure, Always, or ExitCode, which retries
                        exit codes from 128 up.
                    template:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      description: The pod template. A change reaches new pods only.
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
                description: The pods to run, by replica type.
              runPolicy:
                type: object
                description: When the job ends, and what happens then.
                properties:
                  activeDeadlineSeconds:
                    type: integer
                    format: int64
                    description: The job fails this long after its startTime, and
                      its pods are stopped.
                  backoffLimit:
                    type: integer
                    format: int64
                    description: The job fails when restartCount reaches this. With
                      0, at the first failure.
                  cleanPodPolicy:
                    type: string
                    description: 'Which pods to delete when the job ends: None, Running
                      or All.'
                  ttlSecondsAfterFinished:
                    type: integer
                    format: int64
                    description: The job is deleted this long after it ends.
                  suspend:
                    type: boolean
                    default: false
                    description: While this is true, the job has no pods.
                  managedBy:
                    type: string
                    description: The controller in charge. Farshore leaves the job
                      alone if this names another.
                  schedulingPolicy:
                    type: object
                    description: Used if the operator has a gang scheduler.
                    properties:
                      minAvailable:
                        type: integer
                        format: int64
                        minimum: 0
                        maximum: 2147483647
                        description: How many pods must fit before any starts. The
                          default is all.
                      minResources:
                        type: object
                        additionalProperties:
                          x-kubernetes-int-or-string: true
                        description: What must be free before any pod starts. The
                          default is what minAvailable pods ask for.
                      queue:
                        type: string
                        description: Volcano's queue.
                      priorityClass:
                        type: string
                        description: The group's PriorityClass, for Volcano.
                      scheduleTimeoutSeconds:
                        type: integer
                        format: int64
                        description: How long scheduler-plugins holds some pods while
                          it waits for the rest.
                    x-kubernetes-validations:
                    - rule: '!has(self.queue) || !has(oldSelf.queue) || self.queue
                        == oldSelf.queue'
                      message: spec.runPolicy.schedulingPolicy.queue is immutable
                  restartScope:
                    type: string
                    enum:
                    - Group
                    - Pod
                    description: 'What is restarted when a replica dies: its Pod,
                      or the whole Group.'
                  successPolicy:
                    type: string
                    pattern: ^(Default|AllWorkers|AnyWorker|([1-9][0-9]?|100)%)$
                    description: 'How many workers must succeed: AllWorkers, AnyWorker,
                      a share such as 75%, or Default for the kind''s own rule. A
                      master, chief, scheduler or launcher must succeed as well.'
              slotsPerWorker:
                type: integer
                format: int64
                description: Processes per worker, for the hostfile. The default is
                  1.
              mainContainer:
                type: string
                description: The workers' container in which mpirun starts processes.
              cleanPodPolicy:
                type: string
                description: Used if runPolicy has none.
              launchMode:
                type: string
                enum:
                - Exec
                - SSH
                x-kubernetes-validations:
                - rule: self == oldSelf
                  message: launchMode is immutable
                description: How mpirun enters the workers. A job that is created
                  as v2beta1 has SSH by default.
                default: Exec
              sshAuthMountPath:
                type: string
                description: Over SSH, where the keys are mounted. The default is
                  /root/.ssh.
              mpiImplementation:
                type: string
                enum:
                - Intel
                - MPICH
                - OpenMPI
                description: Over SSH, whose variables and hostfile the launcher gets.
                  The default is OpenMPI.
              runLauncherAsWorker:
                type: boolean
                description: Over SSH, whether the launcher runs ranks too.
              launcherCreationPolicy:
                type: string
                description: Over SSH, WaitForWorkersReady delays the launcher until
                  the workers are ready. Under AtStartup, which is the default, they
                  need only run.
            required:
            - mpiReplicaSpecs
            x-kubernetes-validations:
            - rule: '(has(self.runPolicy) && has(self.runPolicy.managedBy) ? self.runPolicy.managedBy
                : '''') in ['''', ''kubeflow.org/training-operator'', ''kubeflow.org/mpi-operator'',
                ''kueue.x-k8s.io/multikueue'']'
              message: spec.runPolicy.managedBy must be kubeflow.org/training-operator
                or kubeflow.org/mpi-operator or kueue.x-k8s.io/multikueue
            - rule: '(has(self.runPolicy) && has(self.runPolicy.managedBy) ? self.runPolicy.managedBy
                : '''') == (has(oldSelf.runPolicy) && has(oldSelf.runPolicy.managedBy)
                ? oldSelf.runPolicy.managedBy : '''')'
              message: spec.runPolicy.managedBy is immutable
            description: What to run.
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
                description: 'Failures that count against backoffLimit: of pods, and
                  of containers restarted in place.'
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
          apiVersion:
            type: string
          kind:
            type: string
        required:
        - spec
  - name: v2beta1
    served: true
    storage: false
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Age
      jsonPath: .metadata.creationTimestamp
      type: date
    - name: State
      jsonPath: .status.conditions[-1:].type
      type: string
    schema:
      openAPIV3Schema:
        type: object
        description: A launcher that runs mpirun, and the workers that it starts processes
          in.
        properties:
          metadata:
            type: object
          spec:
            type: object
            properties:
              mpiReplicaSpecs:
                type: object
                additionalProperties:
                  type: object
                  description: The pods of one type.
                  properties:
                    replicas:
                      type: integer
                      format: int64
                      minimum: 0
                      maximum: 2147483647
                      description: How many. The default is 1, but 0 for the workers
                        of an MPIJob.
                    restartPolicy:
                      type: string
                      description: Never, OnFailure, Always, or ExitCode, which retries
                        exit codes from 128 up.
                    template:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      description: The pod template. A change reaches new pods only.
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
                description: The pods to run, by replica type.
              runPolicy:
                type: object
                description: When the job ends, and what happens then.
                properties:
                  activeDeadlineSeconds:
                    type: integer
                    format: int64
                    description: The job fails this long after its startTime, and
                      its pods are stopped.
                  backoffLimit:
                    type: integer
                    format: int64
                    description: The job fails when restartCount reaches this. With
                      0, at the first failure.
                  cleanPodPolicy:
                    type: string
                    description: 'Which pods to delete when the job ends: None, Running
                      or All.'
                  ttlSecondsAfterFinished:
                    type: integer
                    format: int64
                    description: The job is deleted this long after it ends.
                  suspend:
                    type: boolean
                    default: false
                    description: While this is true, the job has no pods.
                  managedBy:
                    type: string
                    description: The controller in charge. Farshore leaves the job
                      alone if this names another.
                  schedulingPolicy:
                    type: object
                    description: Used if the operator has a gang scheduler.
                    properties:
                      minAvailable:
                        type: integer
                        format: int64
                        minimum: 0
                        maximum: 2147483647
                        description: How many pods must fit before any starts. The
                          default is all.
                      minResources:
                        type: object
                        additionalProperties:
                          x-kubernetes-int-or-string: true
                        description: What must be free before any pod starts. The
                          default is what minAvailable pods ask for.
                      queue:
                        type: string
                        description: Volcano's queue.
                      priorityClass:
                        type: string
                        description: The group's PriorityClass, for Volcano.
                      scheduleTimeoutSeconds:
                        type: integer
                        format: int64
                        description: How long scheduler-plugins holds some pods while
                          it waits for the rest.
                    x-kubernetes-validations:
                    - rule: '!has(self.queue) || !has(oldSelf.queue) || self.queue
                        == oldSelf.queue'
                      message: spec.runPolicy.schedulingPolicy.queue is immutable
                  restartScope:
                    type: string
                    enum:
                    - Group
                    - Pod
                    description: 'What is restarted when a replica dies: its Pod,
                      or the whole Group.'
                  successPolicy:
                    type: string
                    pattern: ^(Default|AllWorkers|AnyWorker|([1-9][0-9]?|100)%)$
                    description: 'How many workers must succeed: AllWorkers, AnyWorker,
                      a share such as 75%, or Default for the kind''s own rule. A
                      master, chief, scheduler or launcher must succeed as well.'
              slotsPerWorker:
                type: integer
                format: int64
                description: Processes per worker, for the hostfile. The default is
                  1.
              mainContainer:
                type: string
                description: The workers' container in which mpirun starts processes.
              cleanPodPolicy:
                type: string
                description: Used if runPolicy has none.
              launchMode:
                type: string
                enum:
                - Exec
                - SSH
                x-kubernetes-validations:
                - rule: self == oldSelf
                  message: launchMode is immutable
                description: How mpirun enters the workers. A job that is created
                  as v2beta1 has SSH by default.
                default: SSH
              sshAuthMountPath:
                type: string
                description: Over SSH, where the keys are mounted. The default is
                  /root/.ssh.
              mpiImplementation:
                type: string
                enum:
                - Intel
                - MPICH
                - OpenMPI
                description: Over SSH, whose variables and hostfile the launcher gets.
                  The default is OpenMPI.
              runLauncherAsWorker:
                type: boolean
                description: Over SSH, whether the launcher runs ranks too.
              launcherCreationPolicy:
                type: string
                description: Over SSH, WaitForWorkersReady delays the launcher until
                  the workers are ready. Under AtStartup, which is the default, they
                  need only run.
            required:
            - mpiReplicaSpecs
            x-kubernetes-validations:
            - rule: '(has(self.runPolicy) && has(self.runPolicy.managedBy) ? self.runPolicy.managedBy
                : '''') in ['''', ''kubeflow.org/training-operator'', ''kubeflow.org/mpi-operator'',
                ''kueue.x-k8s.io/multikueue'']'
              message: spec.runPolicy.managedBy must be kubeflow.org/training-operator
                or kubeflow.org/mpi-operator or kueue.x-k8s.io/multikueue
            - rule: '(has(self.runPolicy) && has(self.runPolicy.managedBy) ? self.runPolicy.managedBy
                : '''') == (has(oldSelf.runPolicy) && has(oldSelf.runPolicy.managedBy)
                ? oldSelf.runPolicy.managedBy : '''')'
              message: spec.runPolicy.managedBy is immutable
            description: What to run.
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
                description: 'Failures that count against backoffLimit: of pods, and
                  of containers restarted in place.'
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
          apiVersion:
            type: string
          kind:
            type: string
        required:
        - spec
