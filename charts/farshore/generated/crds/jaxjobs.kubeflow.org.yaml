# Written by `make chart` from the domains' declarations.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: jaxjobs.kubeflow.org
spec:
  group: kubeflow.org
  names:
    kind: JAXJob
    listKind: JAXJobList
    plural: jaxjobs
    singular: jaxjob
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
      scale:
        specReplicasPath: .spec.jaxReplicaSpecs.Worker.replicas
        statusReplicasPath: .status.replicaStatuses.Worker.active
        labelSelectorPath: .status.replicaStatuses.Worker.selector
    additionalPrinterColumns:
    - name: State
      jsonPath: .status.conditions[-1:].type
      type: string
    - name: Age
      jsonPath: .metadata.creationTimestamp
      type: date
    schema:
      openAPIV3Schema:
        type: object
        description: Distributed training with JAX.
        properties:
          metadata:
            type: object
          spec:
            type: object
            properties:
              jaxReplicaSpecs:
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
                          type: object
                          properties:
                            labels:
                              type: object
                              additionalProperties:
                                type: string
                            annotations:
                              type: object
                              additionalProperties:
                                type: string
                          x-kubernetes-preserve-unknown-fields: true
                        spec:
                          type: object
                          properties:
                            activeDeadlineSeconds:
                              type: integer
                              format: int64
                            affinity:
                              type: object
                              properties:
                                nodeAffinity:
                                  type: object
                                  properties:
                                    preferredDuringSchedulingIgnoredDuringExecution:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          preference:
                                            type: object
                                            properties:
                                              matchExpressions:
                                                type: array
                                                items:
                                                  type: object
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                                  x-kubernetes-preserve-unknown-fields: true
                                              matchFields:
                                                type: array
                                                items:
                                                  type: object
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                                  x-kubernetes-preserve-unknown-fields: true
                                            x-kubernetes-preserve-unknown-fields: true
                                          weight:
                                            type: integer
                                            format: int32
                                        x-kubernetes-preserve-unknown-fields: true
                                    requiredDuringSchedulingIgnoredDuringExecution:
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
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                                  x-kubernetes-preserve-unknown-fields: true
                                              matchFields:
                                                type: array
                                                items:
                                                  type: object
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                                  x-kubernetes-preserve-unknown-fields: true
                                            x-kubernetes-preserve-unknown-fields: true
                                      x-kubernetes-preserve-unknown-fields: true
                                  x-kubernetes-preserve-unknown-fields: true
                                podAffinity:
                                  type: object
                                  properties:
                                    preferredDuringSchedulingIgnoredDuringExecution:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          podAffinityTerm:
                                            type: object
                                            properties:
                                              labelSelector:
                                                type: object
                                                properties:
                                                  matchExpressions:
                                                    type: array
                                                    items:
                                                      type: object
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                                      x-kubernetes-preserve-unknown-fields: true
                                                  matchLabels:
                                                    type: object
                                                    additionalProperties:
                                                      type: string
                                                x-kubernetes-preserve-unknown-fields: true
                                              matchLabelKeys:
                                                type: array
                                                items:
                                                  type: string
                                              mismatchLabelKeys:
                                                type: array
                                                items:
                                                  type: string
                                              namespaceSelector:
                                                type: object
                                                properties:
                                                  matchExpressions:
                                                    type: array
                                                    items:
                                                      type: object
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                                      x-kubernetes-preserve-unknown-fields: true
                                                  matchLabels:
                                                    type: object
                                                    additionalProperties:
                                                      type: string
                                                x-kubernetes-preserve-unknown-fields: true
                                              namespaces:
                                                type: array
                                                items:
                                                  type: string
                                              topologyKey:
                                                type: string
                                            x-kubernetes-preserve-unknown-fields: true
                                          weight:
                                            type: integer
                                            format: int32
                                        x-kubernetes-preserve-unknown-fields: true
                                    requiredDuringSchedulingIgnoredDuringExecution:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          labelSelector:
                                            type: object
                                            properties:
                                              matchExpressions:
                                                type: array
                                                items:
                                                  type: object
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                                  x-kubernetes-preserve-unknown-fields: true
                                              matchLabels:
                                                type: object
                                                additionalProperties:
                                                  type: string
                                            x-kubernetes-preserve-unknown-fields: true
                                          matchLabelKeys:
                                            type: array
                                            items:
                                              type: string
                                          mismatchLabelKeys:
                                            type: array
                                            items:
                                              type: string
                                          namespaceSelector:
                                            type: object
                                            properties:
                                              matchExpressions:
                                                type: array
                                                items:
                                                  type: object
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                                  x-kubernetes-preserve-unknown-fields: true
                                              matchLabels:
                                                type: object
                                                additionalProperties:
                                                  type: string
                                            x-kubernetes-preserve-unknown-fields: true
                                          namespaces:
                                            type: array
                                            items:
                                              type: string
                                          topologyKey:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                  x-kubernetes-preserve-unknown-fields: true
                                podAntiAffinity:
                                  type: object
                                  properties:
                                    preferredDuringSchedulingIgnoredDuringExecution:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          podAffinityTerm:
                                            type: object
                                            properties:
                                              labelSelector:
                                                type: object
                                                properties:
                                                  matchExpressions:
                                                    type: array
                                                    items:
                                                      type: object
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                                      x-kubernetes-preserve-unknown-fields: true
                                                  matchLabels:
                                                    type: object
                                                    additionalProperties:
                                                      type: string
                                                x-kubernetes-preserve-unknown-fields: true
                                              matchLabelKeys:
                                                type: array
                                                items:
                                                  type: string
                                              mismatchLabelKeys:
                                                type: array
                                                items:
                                                  type: string
                                              namespaceSelector:
                                                type: object
                                                properties:
                                                  matchExpressions:
                                                    type: array
                                                    items:
                                                      type: object
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                                      x-kubernetes-preserve-unknown-fields: true
                                                  matchLabels:
                                                    type: object
                                                    additionalProperties:
                                                      type: string
                                                x-kubernetes-preserve-unknown-fields: true
                                              namespaces:
                                                type: array
                                                items:
                                                  type: string
                                              topologyKey:
                                                type: string
                                            x-kubernetes-preserve-unknown-fields: true
                                          weight:
                                            type: integer
                                            format: int32
                                        x-kubernetes-preserve-unknown-fields: true
                                    requiredDuringSchedulingIgnoredDuringExecution:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          labelSelector:
                                            type: object
                                            properties:
                                              matchExpressions:
                                                type: array
                                                items:
                                                  type: object
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                                  x-kubernetes-preserve-unknown-fields: true
                                              matchLabels:
                                                type: object
                                                additionalProperties:
                                                  type: string
                                            x-kubernetes-preserve-unknown-fields: true
                                          matchLabelKeys:
                                            type: array
                                            items:
                                              type: string
                                          mismatchLabelKeys:
                                            type: array
                                            items:
                                              type: string
                                          namespaceSelector:
                                            type: object
                                            properties:
                                              matchExpressions:
                                                type: array
                                                items:
                                                  type: object
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      type: array
                                                      items:
                                                        type: string
                                                  x-kubernetes-preserve-unknown-fields: true
                                              matchLabels:
                                                type: object
                                                additionalProperties:
                                                  type: string
                                            x-kubernetes-preserve-unknown-fields: true
                                          namespaces:
                                            type: array
                                            items:
                                              type: string
                                          topologyKey:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                  x-kubernetes-preserve-unknown-fields: true
                              x-kubernetes-preserve-unknown-fields: true
                            automountServiceAccountToken:
                              type: boolean
                            containers:
                              type: array
                              items:
                                type: object
                                properties:
                                  args:
                                    type: array
                                    items:
                                      type: string
                                  command:
                                    type: array
                                    items:
                                      type: string
                                  env:
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        value:
                                          type: string
                                        valueFrom:
                                          type: object
                                          properties:
                                            configMapKeyRef:
                                              type: object
                                              properties:
                                                key:
                                                  type: string
                                                name:
                                                  type: string
                                                optional:
                                                  type: boolean
                                              x-kubernetes-preserve-unknown-fields: true
                                            fieldRef:
                                              type: object
                                              properties:
                                                apiVersion:
                                                  type: string
                                                fieldPath:
                                                  type: string
                                              x-kubernetes-preserve-unknown-fields: true
                                            fileKeyRef:
                                              type: object
                                              properties:
                                                key:
                                                  type: string
                                                optional:
                                                  type: boolean
                                                path:
                                                  type: string
                                                volumeName:
                                                  type: string
                                              x-kubernetes-preserve-unknown-fields: true
                                            resourceFieldRef:
                                              type: object
                                              properties:
                                                containerName:
                                                  type: string
                                                divisor:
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
                                              x-kubernetes-preserve-unknown-fields: true
                                            secretKeyRef:
                                              type: object
                                              properties:
                                                key:
                                                  type: string
                                                name:
                                                  type: string
                                                optional:
                                                  type: boolean
                                              x-kubernetes-preserve-unknown-fields: true
                                          x-kubernetes-preserve-unknown-fields: true
                                      x-kubernetes-preserve-unknown-fields: true
                                  envFrom:
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        configMapRef:
                                          type: object
                                          properties:
                                            name:
                                              type: string
                                            optional:
                                              type: boolean
                                          x-kubernetes-preserve-unknown-fields: true
                                        prefix:
                                          type: string
                                        secretRef:
                                          type: object
                                          properties:
                                            name:
                                              type: string
                                            optional:
                                              type: boolean
                                          x-kubernetes-preserve-unknown-fields: true
                                      x-kubernetes-preserve-unknown-fields: true
                                  image:
                                    type: string
                                  imagePullPolicy:
                                    type: string
                                  lifecycle:
                                    type: object
                                    properties:
                                      postStart:
                                        type: object
                                        properties:
                                          exec:
                                            type: object
                                            properties:
                                              command:
                                                type: array
                                                items:
                                                  type: string
                                            x-kubernetes-preserve-unknown-fields: true
                                          httpGet:
                                            type: object
                                            properties:
                                              host:
                                                type: string
                                              httpHeaders:
                                                type: array
                                                items:
                                                  type: object
                                                  properties:
                                                    name:
                                                      type: string
                                                    value:
                                                      type: string
                                                  x-kubernetes-preserve-unknown-fields: true
                                              path:
                                                type: string
                                              port:
                                                x-kubernetes-int-or-string: true
                                              scheme:
                                                type: string
                                            x-kubernetes-preserve-unknown-fields: true
                                          sleep:
                                            type: object
                                            properties:
                                              seconds:
                                                type: integer
                                                format: int64
                                            x-kubernetes-preserve-unknown-fields: true
                                          tcpSocket:
                                            type: object
                                            properties:
                                              host:
                                                type: string
                                              port:
                                                x-kubernetes-int-or-string: true
                                            x-kubernetes-preserve-unknown-fields: true
                                        x-kubernetes-preserve-unknown-fields: true
                                      preStop:
                                        type: object
                                        properties:
                                          exec:
                                            type: object
                                            properties:
                                              command:
                                                type: array
                                                items:
                                                  type: string
                                            x-kubernetes-preserve-unknown-fields: true
                                          httpGet:
                                            type: object
                                            properties:
                                              host:
                                                type: string
                                              httpHeaders:
                                                type: array
                                                items:
                                                  type: object
                                                  properties:
                                                    name:
                                                      type: string
                                                    value:
                                                      type: string
                                                  x-kubernetes-preserve-unknown-fields: true
                                              path:
                                                type: string
                                              port:
                                                x-kubernetes-int-or-string: true
                                              scheme:
                                                type: string
                                            x-kubernetes-preserve-unknown-fields: true
                                          sleep:
                                            type: object
                                            properties:
                                              seconds:
                                                type: integer
                                                format: int64
                                            x-kubernetes-preserve-unknown-fields: true
                                          tcpSocket:
                                            type: object
                                            properties:
                                              host:
                                                type: string
                                              port:
                                                x-kubernetes-int-or-string: true
                                            x-kubernetes-preserve-unknown-fields: true
                                        x-kubernetes-preserve-unknown-fields: true
                                      stopSignal:
                                        type: string
                                    x-kubernetes-preserve-unknown-fields: true
                                  livenessProbe:
                                    type: object
                                    properties:
                                      exec:
                                        type: object
                                        properties:
                                          command:
                                            type: array
                                            items:
                                              type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      failureThreshold:
                                        type: integer
                                        format: int32
                                      grpc:
                                        type: object
                                        properties:
                                          port:
                                            type: integer
                                            format: int32
                                          service:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      httpGet:
                                        type: object
                                        properties:
                                          host:
                                            type: string
                                          httpHeaders:
                                            type: array
                                            items:
                                              type: object
                                              properties:
                                                name:
                                                  type: string
                                                value:
                                                  type: string
                                              x-kubernetes-preserve-unknown-fields: true
                                          path:
                                            type: string
                                          port:
                                            x-kubernetes-int-or-string: true
                                          scheme:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      initialDelaySeconds:
                                        type: integer
                                        format: int32
                                      periodSeconds:
                                        type: integer
                                        format: int32
                                      successThreshold:
                                        type: integer
                                        format: int32
                                      tcpSocket:
                                        type: object
                                        properties:
                                          host:
                                            type: string
                                          port:
                                            x-kubernetes-int-or-string: true
                                        x-kubernetes-preserve-unknown-fields: true
                                      terminationGracePeriodSeconds:
                                        type: integer
                                        format: int64
                                      timeoutSeconds:
                                        type: integer
                                        format: int32
                                    x-kubernetes-preserve-unknown-fields: true
                                  name:
                                    type: string
                                  ports:
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        containerPort:
                                          type: integer
                                          format: int32
                                        hostIP:
                                          type: string
                                        hostPort:
                                          type: integer
                                          format: int32
                                        name:
                                          type: string
                                        protocol:
                                          type: string
                                          default: TCP
                                      x-kubernetes-preserve-unknown-fields: true
                                  readinessProbe:
                                    type: object
                                    properties:
                                      exec:
                                        type: object
                                        properties:
                                          command:
                                            type: array
                                            items:
                                              type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      failureThreshold:
                                        type: integer
                                        format: int32
                                      grpc:
                                        type: object
                                        properties:
                                          port:
                                            type: integer
                                            format: int32
                                          service:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      httpGet:
                                        type: object
                                        properties:
                                          host:
                                            type: string
                                          httpHeaders:
                                            type: array
                                            items:
                                              type: object
                                              properties:
                                                name:
                                                  type: string
                                                value:
                                                  type: string
                                              x-kubernetes-preserve-unknown-fields: true
                                          path:
                                            type: string
                                          port:
                                            x-kubernetes-int-or-string: true
                                          scheme:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      initialDelaySeconds:
                                        type: integer
                                        format: int32
                                      periodSeconds:
                                        type: integer
                                        format: int32
                                      successThreshold:
                                        type: integer
                                        format: int32
                                      tcpSocket:
                                        type: object
                                        properties:
                                          host:
                                            type: string
                                          port:
                                            x-kubernetes-int-or-string: true
                                        x-kubernetes-preserve-unknown-fields: true
                                      terminationGracePeriodSeconds:
                                        type: integer
                                        format: int64
                                      timeoutSeconds:
                                        type: integer
                                        format: int32
                                    x-kubernetes-preserve-unknown-fields: true
                                  resizePolicy:
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        resourceName:
                                          type: string
                                        restartPolicy:
                                          type: string
                                      x-kubernetes-preserve-unknown-fields: true
                                  resources:
                                    type: object
                                    properties:
                                      claims:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            name:
                                              type: string
                                            request:
                                              type: string
                                          x-kubernetes-preserve-unknown-fields: true
                                      limits:
                                        type: object
                                        additionalProperties:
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
                                      requests:
                                        type: object
                                        additionalProperties:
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
                                  restartPolicy:
                                    type: string
                                  restartPolicyRules:
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        action:
                                          type: string
                                        exitCodes:
                                          type: object
                                          properties:
                                            operator:
                                              type: string
                                            values:
                                              type: array
                                              items:
                                                type: integer
                                                format: int32
                                          x-kubernetes-preserve-unknown-fields: true
                                      x-kubernetes-preserve-unknown-fields: true
                                  securityContext:
                                    type: object
                                    properties:
                                      allowPrivilegeEscalation:
                                        type: boolean
                                      appArmorProfile:
                                        type: object
                                        properties:
                                          localhostProfile:
                                            type: string
                                          type:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      capabilities:
                                        type: object
                                        properties:
                                          add:
                                            type: array
                                            items:
                                              type: string
                                          drop:
                                            type: array
                                            items:
                                              type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      privileged:
                                        type: boolean
                                      procMount:
                                        type: string
                                      readOnlyRootFilesystem:
                                        type: boolean
                                      runAsGroup:
                                        type: integer
                                        format: int64
                                      runAsNonRoot:
                                        type: boolean
                                      runAsUser:
                                        type: integer
                                        format: int64
                                      seLinuxOptions:
                                        type: object
                                        properties:
                                          level:
                                            type: string
                                          role:
                                            type: string
                                          type:
                                            type: string
                                          user:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      seccompProfile:
                                        type: object
                                        properties:
                                          localhostProfile:
                                            type: string
                                          type:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      windowsOptions:
                                        type: object
                                        properties:
                                          gmsaCredentialSpec:
                                            type: string
                                          gmsaCredentialSpecName:
                                            type: string
                                          hostProcess:
                                            type: boolean
                                          runAsUserName:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                    x-kubernetes-preserve-unknown-fields: true
                                  startupProbe:
                                    type: object
                                    properties:
                                      exec:
                                        type: object
                                        properties:
                                          command:
                                            type: array
                                            items:
                                              type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      failureThreshold:
                                        type: integer
                                        format: int32
                                      grpc:
                                        type: object
                                        properties:
                                          port:
                                            type: integer
                                            format: int32
                                          service:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      httpGet:
                                        type: object
                                        properties:
                                          host:
                                            type: string
                                          httpHeaders:
                                            type: array
                                            items:
                                              type: object
                                              properties:
                                                name:
                                                  type: string
                                                value:
                                                  type: string
                                              x-kubernetes-preserve-unknown-fields: true
                                          path:
                                            type: string
                                          port:
                                            x-kubernetes-int-or-string: true
                                          scheme:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      initialDelaySeconds:
                                        type: integer
                                        format: int32
                                      periodSeconds:
                                        type: integer
                                        format: int32
                                      successThreshold:
                                        type: integer
                                        format: int32
                                      tcpSocket:
                                        type: object
                                        properties:
                                          host:
                                            type: string
                                          port:
                                            x-kubernetes-int-or-string: true
                                        x-kubernetes-preserve-unknown-fields: true
                                      terminationGracePeriodSeconds:
                                        type: integer
                                        format: int64
                                      timeoutSeconds:
                                        type: integer
                                        format: int32
                                    x-kubernetes-preserve-unknown-fields: true
                                  stdin:
                                    type: boolean
                                  stdinOnce:
                                    type: boolean
                                  terminationMessagePath:
                                    type: string
                                  terminationMessagePolicy:
                                    type: string
                                  tty:
                                    type: boolean
                                  volumeDevices:
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        devicePath:
                                          type: string
                                        name:
                                          type: string
                                      x-kubernetes-preserve-unknown-fields: true
                                  volumeMounts:
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        mountPath:
                                          type: string
                                        mountPropagation:
                                          type: string
                                        name:
                                          type: string
                                        readOnly:
                                          type: boolean
                                        recursiveReadOnly:
                                          type: string
                                        subPath:
                                          type: string
                                        subPathExpr:
                                          type: string
                                      x-kubernetes-preserve-unknown-fields: true
                                  workingDir:
                                    type: string
                                x-kubernetes-preserve-unknown-fields: true
                            dnsConfig:
                              type: object
                              properties:
                                nameservers:
                                  type: array
                                  items:
                                    type: string
                                options:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        type: string
                                    x-kubernetes-preserve-unknown-fields: true
                                searches:
                                  type: array
                                  items:
                                    type: string
                              x-kubernetes-preserve-unknown-fields: true
                            dnsPolicy:
                              type: string
                            enableServiceLinks:
                              type: boolean
                            ephemeralContainers:
                              type: array
                              items:
                                type: object
                                maxProperties: 0
                                x-kubernetes-preserve-unknown-fields: true
                            hostAliases:
                              type: array
                              items:
                                type: object
                                properties:
                                  hostnames:
                                    type: array
                                    items:
                                      type: string
                                  ip:
                                    type: string
                                x-kubernetes-preserve-unknown-fields: true
                            hostIPC:
                              type: boolean
                            hostNetwork:
                              type: boolean
                            hostPID:
                              type: boolean
                            hostUsers:
                              type: boolean
                            hostname:
                              type: string
                            hostnameOverride:
                              type: string
                            imagePullSecrets:
                              type: array
                              items:
                                type: object
                                properties:
                                  name:
                                    type: string
                                x-kubernetes-preserve-unknown-fields: true
                            initContainers:
                              type: array
                              items:
                                type: object
                                properties:
                                  args:
                                    type: array
                                    items:
                                      type: string
                                  command:
                                    type: array
                                    items:
                                      type: string
                                  env:
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        value:
                                          type: string
                                        valueFrom:
                                          type: object
                                          properties:
                                            configMapKeyRef:
                                              type: object
                                              properties:
                                                key:
                                                  type: string
                                                name:
                                                  type: string
                                                optional:
                                                  type: boolean
                                              x-kubernetes-preserve-unknown-fields: true
                                            fieldRef:
                                              type: object
                                              properties:
                                                apiVersion:
                                                  type: string
                                                fieldPath:
                                                  type: string
                                              x-kubernetes-preserve-unknown-fields: true
                                            fileKeyRef:
                                              type: object
                                              properties:
                                                key:
                                                  type: string
                                                optional:
                                                  type: boolean
                                                path:
                                                  type: string
                                                volumeName:
                                                  type: string
                                              x-kubernetes-preserve-unknown-fields: true
                                            resourceFieldRef:
                                              type: object
                                              properties:
                                                containerName:
                                                  type: string
                                                divisor:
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
                                              x-kubernetes-preserve-unknown-fields: true
                                            secretKeyRef:
                                              type: object
                                              properties:
                                                key:
                                                  type: string
                                                name:
                                                  type: string
                                                optional:
                                                  type: boolean
                                              x-kubernetes-preserve-unknown-fields: true
                                          x-kubernetes-preserve-unknown-fields: true
                                      x-kubernetes-preserve-unknown-fields: true
                                  envFrom:
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        configMapRef:
                                          type: object
                                          properties:
                                            name:
                                              type: string
                                            optional:
                                              type: boolean
                                          x-kubernetes-preserve-unknown-fields: true
                                        prefix:
                                          type: string
                                        secretRef:
                                          type: object
                                          properties:
                                            name:
                                              type: string
                                            optional:
                                              type: boolean
                                          x-kubernetes-preserve-unknown-fields: true
                                      x-kubernetes-preserve-unknown-fields: true
                                  image:
                                    type: string
                                  imagePullPolicy:
                                    type: string
                                  lifecycle:
                                    type: object
                                    properties:
                                      postStart:
                                        type: object
                                        properties:
                                          exec:
                                            type: object
                                            properties:
                                              command:
                                                type: array
                                                items:
                                                  type: string
                                            x-kubernetes-preserve-unknown-fields: true
                                          httpGet:
                                            type: object
                                            properties:
                                              host:
                                                type: string
                                              httpHeaders:
                                                type: array
                                                items:
                                                  type: object
                                                  properties:
                                                    name:
                                                      type: string
                                                    value:
                                                      type: string
                                                  x-kubernetes-preserve-unknown-fields: true
                                              path:
                                                type: string
                                              port:
                                                x-kubernetes-int-or-string: true
                                              scheme:
                                                type: string
                                            x-kubernetes-preserve-unknown-fields: true
                                          sleep:
                                            type: object
                                            properties:
                                              seconds:
                                                type: integer
                                                format: int64
                                            x-kubernetes-preserve-unknown-fields: true
                                          tcpSocket:
                                            type: object
                                            properties:
                                              host:
                                                type: string
                                              port:
                                                x-kubernetes-int-or-string: true
                                            x-kubernetes-preserve-unknown-fields: true
                                        x-kubernetes-preserve-unknown-fields: true
                                      preStop:
                                        type: object
                                        properties:
                                          exec:
                                            type: object
                                            properties:
                                              command:
                                                type: array
                                                items:
                                                  type: string
                                            x-kubernetes-preserve-unknown-fields: true
                                          httpGet:
                                            type: object
                                            properties:
                                              host:
                                                type: string
                                              httpHeaders:
                                                type: array
                                                items:
                                                  type: object
                                                  properties:
                                                    name:
                                                      type: string
                                                    value:
                                                      type: string
                                                  x-kubernetes-preserve-unknown-fields: true
                                              path:
                                                type: string
                                              port:
                                                x-kubernetes-int-or-string: true
                                              scheme:
                                                type: string
                                            x-kubernetes-preserve-unknown-fields: true
                                          sleep:
                                            type: object
                                            properties:
                                              seconds:
                                                type: integer
                                                format: int64
                                            x-kubernetes-preserve-unknown-fields: true
                                          tcpSocket:
                                            type: object
                                            properties:
                                              host:
                                                type: string
                                              port:
                                                x-kubernetes-int-or-string: true
                                            x-kubernetes-preserve-unknown-fields: true
                                        x-kubernetes-preserve-unknown-fields: true
                                      stopSignal:
                                        type: string
                                    x-kubernetes-preserve-unknown-fields: true
                                  livenessProbe:
                                    type: object
                                    properties:
                                      exec:
                                        type: object
                                        properties:
                                          command:
                                            type: array
                                            items:
                                              type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      failureThreshold:
                                        type: integer
                                        format: int32
                                      grpc:
                                        type: object
                                        properties:
                                          port:
                                            type: integer
                                            format: int32
                                          service:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      httpGet:
                                        type: object
                                        properties:
                                          host:
                                            type: string
                                          httpHeaders:
                                            type: array
                                            items:
                                              type: object
                                              properties:
                                                name:
                                                  type: string
                                                value:
                                                  type: string
                                              x-kubernetes-preserve-unknown-fields: true
                                          path:
                                            type: string
                                          port:
                                            x-kubernetes-int-or-string: true
                                          scheme:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      initialDelaySeconds:
                                        type: integer
                                        format: int32
                                      periodSeconds:
                                        type: integer
                                        format: int32
                                      successThreshold:
                                        type: integer
                                        format: int32
                                      tcpSocket:
                                        type: object
                                        properties:
                                          host:
                                            type: string
                                          port:
                                            x-kubernetes-int-or-string: true
                                        x-kubernetes-preserve-unknown-fields: true
                                      terminationGracePeriodSeconds:
                                        type: integer
                                        format: int64
                                      timeoutSeconds:
                                        type: integer
                                        format: int32
                                    x-kubernetes-preserve-unknown-fields: true
                                  name:
                                    type: string
                                  ports:
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        containerPort:
                                          type: integer
                                          format: int32
                                        hostIP:
                                          type: string
                                        hostPort:
                                          type: integer
                                          format: int32
                                        name:
                                          type: string
                                        protocol:
                                          type: string
                                          default: TCP
                                      x-kubernetes-preserve-unknown-fields: true
                                  readinessProbe:
                                    type: object
                                    properties:
                                      exec:
                                        type: object
                                        properties:
                                          command:
                                            type: array
                                            items:
                                              type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      failureThreshold:
                                        type: integer
                                        format: int32
                                      grpc:
                                        type: object
                                        properties:
                                          port:
                                            type: integer
                                            format: int32
                                          service:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      httpGet:
                                        type: object
                                        properties:
                                          host:
                                            type: string
                                          httpHeaders:
                                            type: array
                                            items:
                                              type: object
                                              properties:
                                                name:
                                                  type: string
                                                value:
                                                  type: string
                                              x-kubernetes-preserve-unknown-fields: true
                                          path:
                                            type: string
                                          port:
                                            x-kubernetes-int-or-string: true
                                          scheme:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      initialDelaySeconds:
                                        type: integer
                                        format: int32
                                      periodSeconds:
                                        type: integer
                                        format: int32
                                      successThreshold:
                                        type: integer
                                        format: int32
                                      tcpSocket:
                                        type: object
                                        properties:
                                          host:
                                            type: string
                                          port:
                                            x-kubernetes-int-or-string: true
                                        x-kubernetes-preserve-unknown-fields: true
                                      terminationGracePeriodSeconds:
                                        type: integer
                                        format: int64
                                      timeoutSeconds:
                                        type: integer
                                        format: int32
                                    x-kubernetes-preserve-unknown-fields: true
                                  resizePolicy:
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        resourceName:
                                          type: string
                                        restartPolicy:
                                          type: string
                                      x-kubernetes-preserve-unknown-fields: true
                                  resources:
                                    type: object
                                    properties:
                                      claims:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            name:
                                              type: string
                                            request:
                                              type: string
                                          x-kubernetes-preserve-unknown-fields: true
                                      limits:
                                        type: object
                                        additionalProperties:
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
                                      requests:
                                        type: object
                                        additionalProperties:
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
                                  restartPolicy:
                                    type: string
                                  restartPolicyRules:
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        action:
                                          type: string
                                        exitCodes:
                                          type: object
                                          properties:
                                            operator:
                                              type: string
                                            values:
                                              type: array
                                              items:
                                                type: integer
                                                format: int32
                                          x-kubernetes-preserve-unknown-fields: true
                                      x-kubernetes-preserve-unknown-fields: true
                                  securityContext:
                                    type: object
                                    properties:
                                      allowPrivilegeEscalation:
                                        type: boolean
                                      appArmorProfile:
                                        type: object
                                        properties:
                                          localhostProfile:
                                            type: string
                                          type:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      capabilities:
                                        type: object
                                        properties:
                                          add:
                                            type: array
                                            items:
                                              type: string
                                          drop:
                                            type: array
                                            items:
                                              type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      privileged:
                                        type: boolean
                                      procMount:
                                        type: string
                                      readOnlyRootFilesystem:
                                        type: boolean
                                      runAsGroup:
                                        type: integer
                                        format: int64
                                      runAsNonRoot:
                                        type: boolean
                                      runAsUser:
                                        type: integer
                                        format: int64
                                      seLinuxOptions:
                                        type: object
                                        properties:
                                          level:
                                            type: string
                                          role:
                                            type: string
                                          type:
                                            type: string
                                          user:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      seccompProfile:
                                        type: object
                                        properties:
                                          localhostProfile:
                                            type: string
                                          type:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      windowsOptions:
                                        type: object
                                        properties:
                                          gmsaCredentialSpec:
                                            type: string
                                          gmsaCredentialSpecName:
                                            type: string
                                          hostProcess:
                                            type: boolean
                                          runAsUserName:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                    x-kubernetes-preserve-unknown-fields: true
                                  startupProbe:
                                    type: object
                                    properties:
                                      exec:
                                        type: object
                                        properties:
                                          command:
                                            type: array
                                            items:
                                              type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      failureThreshold:
                                        type: integer
                                        format: int32
                                      grpc:
                                        type: object
                                        properties:
                                          port:
                                            type: integer
                                            format: int32
                                          service:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      httpGet:
                                        type: object
                                        properties:
                                          host:
                                            type: string
                                          httpHeaders:
                                            type: array
                                            items:
                                              type: object
                                              properties:
                                                name:
                                                  type: string
                                                value:
                                                  type: string
                                              x-kubernetes-preserve-unknown-fields: true
                                          path:
                                            type: string
                                          port:
                                            x-kubernetes-int-or-string: true
                                          scheme:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      initialDelaySeconds:
                                        type: integer
                                        format: int32
                                      periodSeconds:
                                        type: integer
                                        format: int32
                                      successThreshold:
                                        type: integer
                                        format: int32
                                      tcpSocket:
                                        type: object
                                        properties:
                                          host:
                                            type: string
                                          port:
                                            x-kubernetes-int-or-string: true
                                        x-kubernetes-preserve-unknown-fields: true
                                      terminationGracePeriodSeconds:
                                        type: integer
                                        format: int64
                                      timeoutSeconds:
                                        type: integer
                                        format: int32
                                    x-kubernetes-preserve-unknown-fields: true
                                  stdin:
                                    type: boolean
                                  stdinOnce:
                                    type: boolean
                                  terminationMessagePath:
                                    type: string
                                  terminationMessagePolicy:
                                    type: string
                                  tty:
                                    type: boolean
                                  volumeDevices:
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        devicePath:
                                          type: string
                                        name:
                                          type: string
                                      x-kubernetes-preserve-unknown-fields: true
                                  volumeMounts:
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        mountPath:
                                          type: string
                                        mountPropagation:
                                          type: string
                                        name:
                                          type: string
                                        readOnly:
                                          type: boolean
                                        recursiveReadOnly:
                                          type: string
                                        subPath:
                                          type: string
                                        subPathExpr:
                                          type: string
                                      x-kubernetes-preserve-unknown-fields: true
                                  workingDir:
                                    type: string
                                x-kubernetes-preserve-unknown-fields: true
                            nodeName:
                              type: string
                            nodeSelector:
                              type: object
                              additionalProperties:
                                type: string
                            os:
                              type: object
                              properties:
                                name:
                                  type: string
                              x-kubernetes-preserve-unknown-fields: true
                            overhead:
                              type: object
                              additionalProperties:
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
                            preemptionPolicy:
                              type: string
                            priority:
                              type: integer
                              format: int32
                            priorityClassName:
                              type: string
                            readinessGates:
                              type: array
                              items:
                                type: object
                                properties:
                                  conditionType:
                                    type: string
                                x-kubernetes-preserve-unknown-fields: true
                            resourceClaims:
                              type: array
                              items:
                                type: object
                                properties:
                                  name:
                                    type: string
                                  resourceClaimName:
                                    type: string
                                  resourceClaimTemplateName:
                                    type: string
                                x-kubernetes-preserve-unknown-fields: true
                            resources:
                              type: object
                              properties:
                                claims:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                      request:
                                        type: string
                                    x-kubernetes-preserve-unknown-fields: true
                                limits:
                                  type: object
                                  additionalProperties:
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
                                requests:
                                  type: object
                                  additionalProperties:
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
                            restartPolicy:
                              type: string
                            runtimeClassName:
                              type: string
                            schedulerName:
                              type: string
                            schedulingGates:
                              type: array
                              items:
                                type: object
                                properties:
                                  name:
                                    type: string
                                x-kubernetes-preserve-unknown-fields: true
                            securityContext:
                              type: object
                              properties:
                                appArmorProfile:
                                  type: object
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                  x-kubernetes-preserve-unknown-fields: true
                                fsGroup:
                                  type: integer
                                  format: int64
                                fsGroupChangePolicy:
                                  type: string
                                runAsGroup:
                                  type: integer
                                  format: int64
                                runAsNonRoot:
                                  type: boolean
                                runAsUser:
                                  type: integer
                                  format: int64
                                seLinuxChangePolicy:
                                  type: string
                                seLinuxOptions:
                                  type: object
                                  properties:
                                    level:
                                      type: string
                                    role:
                                      type: string
                                    type:
                                      type: string
                                    user:
                                      type: string
                                  x-kubernetes-preserve-unknown-fields: true
                                seccompProfile:
                                  type: object
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                  x-kubernetes-preserve-unknown-fields: true
                                supplementalGroups:
                                  type: array
                                  items:
                                    type: integer
                                    format: int64
                                supplementalGroupsPolicy:
                                  type: string
                                sysctls:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        type: string
                                    x-kubernetes-preserve-unknown-fields: true
                                windowsOptions:
                                  type: object
                                  properties:
                                    gmsaCredentialSpec:
                                      type: string
                                    gmsaCredentialSpecName:
                                      type: string
                                    hostProcess:
                                      type: boolean
                                    runAsUserName:
                                      type: string
                                  x-kubernetes-preserve-unknown-fields: true
                              x-kubernetes-preserve-unknown-fields: true
                            serviceAccount:
                              type: string
                            serviceAccountName:
                              type: string
                            setHostnameAsFQDN:
                              type: boolean
                            shareProcessNamespace:
                              type: boolean
                            subdomain:
                              type: string
                            terminationGracePeriodSeconds:
                              type: integer
                              format: int64
                            tolerations:
                              type: array
                              items:
                                type: object
                                properties:
                                  effect:
                                    type: string
                                  key:
                                    type: string
                                  operator:
                                    type: string
                                  tolerationSeconds:
                                    type: integer
                                    format: int64
                                  value:
                                    type: string
                                x-kubernetes-preserve-unknown-fields: true
                            topologySpreadConstraints:
                              type: array
                              items:
                                type: object
                                properties:
                                  labelSelector:
                                    type: object
                                    properties:
                                      matchExpressions:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            key:
                                              type: string
                                            operator:
                                              type: string
                                            values:
                                              type: array
                                              items:
                                                type: string
                                          x-kubernetes-preserve-unknown-fields: true
                                      matchLabels:
                                        type: object
                                        additionalProperties:
                                          type: string
                                    x-kubernetes-preserve-unknown-fields: true
                                  matchLabelKeys:
                                    type: array
                                    items:
                                      type: string
                                  maxSkew:
                                    type: integer
                                    format: int32
                                  minDomains:
                                    type: integer
                                    format: int32
                                  nodeAffinityPolicy:
                                    type: string
                                  nodeTaintsPolicy:
                                    type: string
                                  topologyKey:
                                    type: string
                                  whenUnsatisfiable:
                                    type: string
                                x-kubernetes-preserve-unknown-fields: true
                            volumes:
                              type: array
                              items:
                                type: object
                                properties:
                                  awsElasticBlockStore:
                                    type: object
                                    properties:
                                      fsType:
                                        type: string
                                      partition:
                                        type: integer
                                        format: int32
                                      readOnly:
                                        type: boolean
                                      volumeID:
                                        type: string
                                    x-kubernetes-preserve-unknown-fields: true
                                  azureDisk:
                                    type: object
                                    properties:
                                      cachingMode:
                                        type: string
                                        default: ReadWrite
                                      diskName:
                                        type: string
                                      diskURI:
                                        type: string
                                      fsType:
                                        type: string
                                        default: ext4
                                      kind:
                                        type: string
                                        default: Shared
                                      readOnly:
                                        type: boolean
                                    x-kubernetes-preserve-unknown-fields: true
                                  azureFile:
                                    type: object
                                    properties:
                                      readOnly:
                                        type: boolean
                                      secretName:
                                        type: string
                                      shareName:
                                        type: string
                                    x-kubernetes-preserve-unknown-fields: true
                                  cephfs:
                                    type: object
                                    properties:
                                      monitors:
                                        type: array
                                        items:
                                          type: string
                                      path:
                                        type: string
                                      readOnly:
                                        type: boolean
                                      secretFile:
                                        type: string
                                      secretRef:
                                        type: object
                                        properties:
                                          name:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      user:
                                        type: string
                                    x-kubernetes-preserve-unknown-fields: true
                                  cinder:
                                    type: object
                                    properties:
                                      fsType:
                                        type: string
                                      readOnly:
                                        type: boolean
                                      secretRef:
                                        type: object
                                        properties:
                                          name:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      volumeID:
                                        type: string
                                    x-kubernetes-preserve-unknown-fields: true
                                  configMap:
                                    type: object
                                    properties:
                                      defaultMode:
                                        type: integer
                                        format: int32
                                      items:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            key:
                                              type: string
                                            mode:
                                              type: integer
                                              format: int32
                                            path:
                                              type: string
                                          x-kubernetes-preserve-unknown-fields: true
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                                    x-kubernetes-preserve-unknown-fields: true
                                  csi:
                                    type: object
                                    properties:
                                      driver:
                                        type: string
                                      fsType:
                                        type: string
                                      nodePublishSecretRef:
                                        type: object
                                        properties:
                                          name:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      readOnly:
                                        type: boolean
                                      volumeAttributes:
                                        type: object
                                        additionalProperties:
                                          type: string
                                    x-kubernetes-preserve-unknown-fields: true
                                  downwardAPI:
                                    type: object
                                    properties:
                                      defaultMode:
                                        type: integer
                                        format: int32
                                      items:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            fieldRef:
                                              type: object
                                              properties:
                                                apiVersion:
                                                  type: string
                                                fieldPath:
                                                  type: string
                                              x-kubernetes-preserve-unknown-fields: true
                                            mode:
                                              type: integer
                                              format: int32
                                            path:
                                              type: string
                                            resourceFieldRef:
                                              type: object
                                              properties:
                                                containerName:
                                                  type: string
                                                divisor:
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
                                              x-kubernetes-preserve-unknown-fields: true
                                          x-kubernetes-preserve-unknown-fields: true
                                    x-kubernetes-preserve-unknown-fields: true
                                  emptyDir:
                                    type: object
                                    properties:
                                      medium:
                                        type: string
                                      sizeLimit:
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
                                    type: object
                                    properties:
                                      volumeClaimTemplate:
                                        type: object
                                        properties:
                                          metadata:
                                            type: object
                                            properties:
                                              labels:
                                                type: object
                                                additionalProperties:
                                                  type: string
                                              annotations:
                                                type: object
                                                additionalProperties:
                                                  type: string
                                            x-kubernetes-preserve-unknown-fields: true
                                          spec:
                                            type: object
                                            properties:
                                              accessModes:
                                                type: array
                                                items:
                                                  type: string
                                              dataSource:
                                                type: object
                                                properties:
                                                  apiGroup:
                                                    type: string
                                                  kind:
                                                    type: string
                                                  name:
                                                    type: string
                                                x-kubernetes-preserve-unknown-fields: true
                                              dataSourceRef:
                                                type: object
                                                properties:
                                                  apiGroup:
                                                    type: string
                                                  kind:
                                                    type: string
                                                  name:
                                                    type: string
                                                  namespace:
                                                    type: string
                                                x-kubernetes-preserve-unknown-fields: true
                                              resources:
                                                type: object
                                                properties:
                                                  limits:
                                                    type: object
                                                    additionalProperties:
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
                                                  requests:
                                                    type: object
                                                    additionalProperties:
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
                                              selector:
                                                type: object
                                                properties:
                                                  matchExpressions:
                                                    type: array
                                                    items:
                                                      type: object
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          type: array
                                                          items:
                                                            type: string
                                                      x-kubernetes-preserve-unknown-fields: true
                                                  matchLabels:
                                                    type: object
                                                    additionalProperties:
                                                      type: string
                                                x-kubernetes-preserve-unknown-fields: true
                                              storageClassName:
                                                type: string
                                              volumeAttributesClassName:
                                                type: string
                                              volumeMode:
                                                type: string
                                              volumeName:
                                                type: string
                                            x-kubernetes-preserve-unknown-fields: true
                                        x-kubernetes-preserve-unknown-fields: true
                                    x-kubernetes-preserve-unknown-fields: true
                                  fc:
                                    type: object
                                    properties:
                                      fsType:
                                        type: string
                                      lun:
                                        type: integer
                                        format: int32
                                      readOnly:
                                        type: boolean
                                      targetWWNs:
                                        type: array
                                        items:
                                          type: string
                                      wwids:
                                        type: array
                                        items:
                                          type: string
                                    x-kubernetes-preserve-unknown-fields: true
                                  flexVolume:
                                    type: object
                                    properties:
                                      driver:
                                        type: string
                                      fsType:
                                        type: string
                                      options:
                                        type: object
                                        additionalProperties:
                                          type: string
                                      readOnly:
                                        type: boolean
                                      secretRef:
                                        type: object
                                        properties:
                                          name:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                    x-kubernetes-preserve-unknown-fields: true
                                  flocker:
                                    type: object
                                    properties:
                                      datasetName:
                                        type: string
                                      datasetUUID:
                                        type: string
                                    x-kubernetes-preserve-unknown-fields: true
                                  gcePersistentDisk:
                                    type: object
                                    properties:
                                      fsType:
                                        type: string
                                      partition:
                                        type: integer
                                        format: int32
                                      pdName:
                                        type: string
                                      readOnly:
                                        type: boolean
                                    x-kubernetes-preserve-unknown-fields: true
                                  gitRepo:
                                    type: object
                                    properties:
                                      directory:
                                        type: string
                                      repository:
                                        type: string
                                      revision:
                                        type: string
                                    x-kubernetes-preserve-unknown-fields: true
                                  glusterfs:
                                    type: object
                                    properties:
                                      endpoints:
                                        type: string
                                      path:
                                        type: string
                                      readOnly:
                                        type: boolean
                                    x-kubernetes-preserve-unknown-fields: true
                                  hostPath:
                                    type: object
                                    properties:
                                      path:
                                        type: string
                                      type:
                                        type: string
                                    x-kubernetes-preserve-unknown-fields: true
                                  image:
                                    type: object
                                    properties:
                                      pullPolicy:
                                        type: string
                                      reference:
                                        type: string
                                    x-kubernetes-preserve-unknown-fields: true
                                  iscsi:
                                    type: object
                                    properties:
                                      chapAuthDiscovery:
                                        type: boolean
                                      chapAuthSession:
                                        type: boolean
                                      fsType:
                                        type: string
                                      initiatorName:
                                        type: string
                                      iqn:
                                        type: string
                                      iscsiInterface:
                                        type: string
                                        default: default
                                      lun:
                                        type: integer
                                        format: int32
                                      portals:
                                        type: array
                                        items:
                                          type: string
                                      readOnly:
                                        type: boolean
                                      secretRef:
                                        type: object
                                        properties:
                                          name:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      targetPortal:
                                        type: string
                                    x-kubernetes-preserve-unknown-fields: true
                                  name:
                                    type: string
                                  nfs:
                                    type: object
                                    properties:
                                      path:
                                        type: string
                                      readOnly:
                                        type: boolean
                                      server:
                                        type: string
                                    x-kubernetes-preserve-unknown-fields: true
                                  persistentVolumeClaim:
                                    type: object
                                    properties:
                                      claimName:
                                        type: string
                                      readOnly:
                                        type: boolean
                                    x-kubernetes-preserve-unknown-fields: true
                                  photonPersistentDisk:
                                    type: object
                                    properties:
                                      fsType:
                                        type: string
                                      pdID:
                                        type: string
                                    x-kubernetes-preserve-unknown-fields: true
                                  portworxVolume:
                                    type: object
                                    properties:
                                      fsType:
                                        type: string
                                      readOnly:
                                        type: boolean
                                      volumeID:
                                        type: string
                                    x-kubernetes-preserve-unknown-fields: true
                                  projected:
                                    type: object
                                    properties:
                                      defaultMode:
                                        type: integer
                                        format: int32
                                      sources:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            clusterTrustBundle:
                                              type: object
                                              properties:
                                                labelSelector:
                                                  type: object
                                                  properties:
                                                    matchExpressions:
                                                      type: array
                                                      items:
                                                        type: object
                                                        properties:
                                                          key:
                                                            type: string
                                                          operator:
                                                            type: string
                                                          values:
                                                            type: array
                                                            items:
                                                              type: string
                                                        x-kubernetes-preserve-unknown-fields: true
                                                    matchLabels:
                                                      type: object
                                                      additionalProperties:
                                                        type: string
                                                  x-kubernetes-preserve-unknown-fields: true
                                                name:
                                                  type: string
                                                optional:
                                                  type: boolean
                                                path:
                                                  type: string
                                                signerName:
                                                  type: string
                                              x-kubernetes-preserve-unknown-fields: true
                                            configMap:
                                              type: object
                                              properties:
                                                items:
                                                  type: array
                                                  items:
                                                    type: object
                                                    properties:
                                                      key:
                                                        type: string
                                                      mode:
                                                        type: integer
                                                        format: int32
                                                      path:
                                                        type: string
                                                    x-kubernetes-preserve-unknown-fields: true
                                                name:
                                                  type: string
                                                optional:
                                                  type: boolean
                                              x-kubernetes-preserve-unknown-fields: true
                                            downwardAPI:
                                              type: object
                                              properties:
                                                items:
                                                  type: array
                                                  items:
                                                    type: object
                                                    properties:
                                                      fieldRef:
                                                        type: object
                                                        properties:
                                                          apiVersion:
                                                            type: string
                                                          fieldPath:
                                                            type: string
                                                        x-kubernetes-preserve-unknown-fields: true
                                                      mode:
                                                        type: integer
                                                        format: int32
                                                      path:
                                                        type: string
                                                      resourceFieldRef:
                                                        type: object
                                                        properties:
                                                          containerName:
                                                            type: string
                                                          divisor:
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
                                                        x-kubernetes-preserve-unknown-fields: true
                                                    x-kubernetes-preserve-unknown-fields: true
                                              x-kubernetes-preserve-unknown-fields: true
                                            podCertificate:
                                              type: object
                                              properties:
                                                certificateChainPath:
                                                  type: string
                                                credentialBundlePath:
                                                  type: string
                                                keyPath:
                                                  type: string
                                                keyType:
                                                  type: string
                                                maxExpirationSeconds:
                                                  type: integer
                                                  format: int32
                                                signerName:
                                                  type: string
                                              x-kubernetes-preserve-unknown-fields: true
                                            secret:
                                              type: object
                                              properties:
                                                items:
                                                  type: array
                                                  items:
                                                    type: object
                                                    properties:
                                                      key:
                                                        type: string
                                                      mode:
                                                        type: integer
                                                        format: int32
                                                      path:
                                                        type: string
                                                    x-kubernetes-preserve-unknown-fields: true
                                                name:
                                                  type: string
                                                optional:
                                                  type: boolean
                                              x-kubernetes-preserve-unknown-fields: true
                                            serviceAccountToken:
                                              type: object
                                              properties:
                                                audience:
                                                  type: string
                                                expirationSeconds:
                                                  type: integer
                                                  format: int64
                                                path:
                                                  type: string
                                              x-kubernetes-preserve-unknown-fields: true
                                          x-kubernetes-preserve-unknown-fields: true
                                    x-kubernetes-preserve-unknown-fields: true
                                  quobyte:
                                    type: object
                                    properties:
                                      group:
                                        type: string
                                      readOnly:
                                        type: boolean
                                      registry:
                                        type: string
                                      tenant:
                                        type: string
                                      user:
                                        type: string
                                      volume:
                                        type: string
                                    x-kubernetes-preserve-unknown-fields: true
                                  rbd:
                                    type: object
                                    properties:
                                      fsType:
                                        type: string
                                      image:
                                        type: string
                                      keyring:
                                        type: string
                                        default: /etc/ceph/keyring
                                      monitors:
                                        type: array
                                        items:
                                          type: string
                                      pool:
                                        type: string
                                        default: rbd
                                      readOnly:
                                        type: boolean
                                      secretRef:
                                        type: object
                                        properties:
                                          name:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      user:
                                        type: string
                                        default: admin
                                    x-kubernetes-preserve-unknown-fields: true
                                  scaleIO:
                                    type: object
                                    properties:
                                      fsType:
                                        type: string
                                        default: xfs
                                      gateway:
                                        type: string
                                      protectionDomain:
                                        type: string
                                      readOnly:
                                        type: boolean
                                      secretRef:
                                        type: object
                                        properties:
                                          name:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      sslEnabled:
                                        type: boolean
                                      storageMode:
                                        type: string
                                        default: ThinProvisioned
                                      storagePool:
                                        type: string
                                      system:
                                        type: string
                                      volumeName:
                                        type: string
                                    x-kubernetes-preserve-unknown-fields: true
                                  secret:
                                    type: object
                                    properties:
                                      defaultMode:
                                        type: integer
                                        format: int32
                                      items:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            key:
                                              type: string
                                            mode:
                                              type: integer
                                              format: int32
                                            path:
                                              type: string
                                          x-kubernetes-preserve-unknown-fields: true
                                      optional:
                                        type: boolean
                                      secretName:
                                        type: string
                                    x-kubernetes-preserve-unknown-fields: true
                                  storageos:
                                    type: object
                                    properties:
                                      fsType:
                                        type: string
                                      readOnly:
                                        type: boolean
                                      secretRef:
                                        type: object
                                        properties:
                                          name:
                                            type: string
                                        x-kubernetes-preserve-unknown-fields: true
                                      volumeName:
                                        type: string
                                      volumeNamespace:
                                        type: string
                                    x-kubernetes-preserve-unknown-fields: true
                                  vsphereVolume:
                                    type: object
                                    properties:
                                      fsType:
                                        type: string
                                      storagePolicyID:
                                        type: string
                                      storagePolicyName:
                                        type: string
                                      volumePath:
                                        type: string
                                    x-kubernetes-preserve-unknown-fields: true
                                x-kubernetes-preserve-unknown-fields: true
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
            required:
            - jaxReplicaSpecs
            x-kubernetes-validations:
            - rule: '(has(self.runPolicy) && has(self.runPolicy.managedBy) ? self.runPolicy.managedBy
                : '''') in ['''', ''kubeflow.org/training-operator'', ''kueue.x-k8s.io/multikueue'']'
              message: spec.runPolicy.managedBy must be kubeflow.org/training-operator
                or kueue.x-k8s.io/multikueue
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
