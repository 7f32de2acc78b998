# Written by `make chart` from the domains' declarations.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: federatedlearnings.federation-ai.open-cluster-management.io
spec:
  group: federation-ai.open-cluster-management.io
  names:
    kind: FederatedLearning
    listKind: FederatedLearningList
    plural: federatedlearnings
    singular: federatedlearning
    shortNames:
    - fl
  scope: Namespaced
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Phase
      jsonPath: .status.phase
      type: string
    - name: Age
      jsonPath: .metadata.creationTimestamp
      type: date
    - name: Round
      jsonPath: .status.run.round
      type: integer
      priority: 1
    - name: Message
      jsonPath: .status.message
      type: string
      priority: 1
    schema:
      openAPIV3Schema:
        type: object
        description: Trains one model across clusters, whose data stays where it is.
        properties:
          metadata:
            type: object
          spec:
            type: object
            description: One federated training.
            properties:
              framework:
                type: string
                description: flower, or else OpenFL.
                default: other
              server:
                type: object
                description: The side that aggregates, in this cluster.
                properties:
                  image:
                    type: string
                    description: Holds the framework and the app.
                  rounds:
                    type: integer
                    format: int64
                    description: How many rounds to train. Without it, a Flower app's
                      own setting holds.
                  minAvailableClients:
                    type: integer
                    format: int64
                    minimum: 1
                    description: How many sites must be selected before anything is
                      sent to them; 1 if not given.
                  superlink:
                    type: string
                    description: Where executors reach the shared SuperLink.
                    default: superlink.flower-system:9091
                  listeners:
                    type: array
                    items:
                      type: object
                      description: How sites reach the server.
                      properties:
                        name:
                          type: string
                          description: Not used.
                        port:
                          type: integer
                          format: int64
                          description: The Service's port. From 30000 to 32767, it
                            is the node port too.
                          default: 8080
                        type:
                          type: string
                          description: NodePort, LoadBalancer or ClusterIP.
                        ip:
                          type: string
                          description: The address or name to give to sites, in place
                            of the one that Kubernetes reports.
                    description: For OpenFL and a dedicated SuperLink. Only the first
                      is read.
                  storage:
                    type: object
                    description: OpenFL needs it. Without it, Flower keeps no model.
                    properties:
                      type:
                        type: string
                        description: PersistentVolumeClaim or S3Bucket.
                      name:
                        type: string
                        description: The claim. One that exists is used as it is.
                      size:
                        type: string
                        description: The size of a new claim.
                      path:
                        type: string
                        description: The folder that it is mounted at, or a file in
                          that folder if the last part has a dot.
                      s3:
                        type: object
                        description: The bucket, if the type is S3Bucket.
                        properties:
                          bucketName:
                            type: string
                            description: Its name.
                          region:
                            type: string
                            description: Its region.
                          prefix:
                            type: string
                            description: A folder within it.
                        required:
                        - bucketName
                  pod:
                    type: object
                    description: Added to a role's pods. Each field is as in a pod
                      or its container.
                    properties:
                      command:
                        type: array
                        items:
                          type: string
                        description: Replaces the image's entrypoint. It is not used
                          with a dedicated SuperLink.
                      env:
                        type: array
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        description: Variables, which win over the operator's.
                      envFrom:
                        type: array
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        description: Secrets and ConfigMaps to take variables from.
                      resources:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        description: The resources of the container that runs the
                          app, such as its GPUs.
                      volumes:
                        type: array
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        description: Volumes, such as the one with a site's data.
                      volumeMounts:
                        type: array
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        description: Where the app finds them.
                      imagePullPolicy:
                        type: string
                        enum:
                        - Always
                        - IfNotPresent
                        - Never
                        description: When the image is pulled.
                        default: Always
                      imagePullSecrets:
                        type: array
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        description: Logins for the image's registry.
                      nodeSelector:
                        type: object
                        additionalProperties:
                          type: string
                        description: Labels that the node must have.
                      tolerations:
                        type: array
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        description: Taints that the node may have.
                      runtimeClassName:
                        type: string
                        description: The container runtime.
                      serviceAccountName:
                        type: string
                        description: The pods' service account.
                      securityContext:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        description: The pod's security context.
              client:
                type: object
                description: The side that trains, at each site.
                properties:
                  image:
                    type: string
                    description: Holds the framework and what the app imports.
                  supernode:
                    type: string
                    description: Where executors reach a site's shared SuperNode.
                      They run in its namespace.
                    default: flower-supernode.flower-addon:9094
                  via:
                    type: string
                    enum:
                    - OCM
                    - Direct
                    description: OCM chooses among managed clusters, and Direct among
                      this namespace's site Secrets.
                    default: OCM
                  placement:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: Which sites take part, as the spec of an OCM Placement.
                  pod:
                    type: object
                    description: Added to a role's pods. Each field is as in a pod
                      or its container.
                    properties:
                      command:
                        type: array
                        items:
                          type: string
                        description: Replaces the image's entrypoint. It is not used
                          with a dedicated SuperLink.
                      env:
                        type: array
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        description: Variables, which win over the operator's.
                      envFrom:
                        type: array
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        description: Secrets and ConfigMaps to take variables from.
                      resources:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        description: The resources of the container that runs the
                          app, such as its GPUs.
                      volumes:
                        type: array
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        description: Volumes, such as the one with a site's data.
                      volumeMounts:
                        type: array
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        description: Where the app finds them.
                      imagePullPolicy:
                        type: string
                        enum:
                        - Always
                        - IfNotPresent
                        - Never
                        description: When the image is pulled.
                        default: Always
                      imagePullSecrets:
                        type: array
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        description: Logins for the image's registry.
                      nodeSelector:
                        type: object
                        additionalProperties:
                          type: string
                        description: Labels that the node must have.
                      tolerations:
                        type: array
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        description: Taints that the node may have.
                      runtimeClassName:
                        type: string
                        description: The container runtime.
                      serviceAccountName:
                        type: string
                        description: The pods' service account.
                      securityContext:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        description: The pod's security context.
              flower:
                type: object
                description: How a Flower app is run.
                properties:
                  mode:
                    type: string
                    enum:
                    - Dedicated
                    - Shared
                    description: Whether the SuperLink and SuperNodes are those named
                      in the spec, or the resource's own.
                    default: Shared
                  app:
                    type: string
                    description: The folder in the server's pod that holds the app's
                      pyproject.toml.
                    default: /app
                  runConfig:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: Strings, numbers and booleans that override the app's
                      own configuration.
                  control:
                    type: string
                    description: HOST:PORT of a shared SuperLink's Control API, if
                      it isn't at the usual port.
                  rootCertificates:
                    type: string
                    description: A file in the server's pod with the authority of
                      that API, if it speaks TLS.
              modelRef:
                type: string
                description: 'A Model that the server gets as the file in FARSHORE_MODEL:
                  model/NAME or model/NAME@3.'
              publish:
                type: string
                description: The Model that gets the Flower app's model as a new version,
                  once the run has completed.
              progressDeadlineSeconds:
                type: integer
                format: int64
                minimum: 1
                description: Once the sites are chosen, it fails if it stays Blocked
                  for this long.
                default: 1800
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
                - Waiting
                - Running
                - Completed
                - Failed
                - Start
                description: Completed is final. After Failed, an edit of the spec
                  starts it again.
                default: Waiting
              message:
                type: string
                description: What it does, what it waits for, or why it failed.
              listeners:
                type: array
                items:
                  type: object
                  description: Where sites reach the server.
                  properties:
                    name:
                      type: string
                      description: Names the Service.
                    type:
                      type: string
                      description: The Service's type.
                    address:
                      type: string
                      description: HOST:PORT.
                    port:
                      type: integer
                      format: int64
                      description: The node port, if it is one.
                description: Where sites reach the server.
              observedGeneration:
                type: integer
                format: int64
                description: The generation of the spec that is being run.
              layout:
                type: string
                enum:
                - SharedFlower
                - DedicatedFlower
                - OpenFL
                description: What that spec runs.
              via:
                type: string
                enum:
                - OCM
                - Direct
                description: How that spec reaches its sites.
              inherited:
                type: string
                enum:
                - Waiting
                - Running
                - Completed
                - Failed
                - Start
                description: The phase in which it was taken over from upstream's
                  controller.
              plainWorks:
                type: boolean
                description: Whether ManifestWorks stand in for a ManifestWorkReplicaSet.
              sites:
                type: array
                items:
                  type: object
                  description: A site that takes part. Its place in the list is its
                    partition id.
                  properties:
                    name:
                      type: string
                      description: The managed cluster, or the Secret.
                    namespace:
                      type: string
                      description: Where its pods run, in its own cluster.
                    data:
                      type: string
                      description: The value of its data claim.
                    health:
                      type: string
                      enum:
                      - Pending
                      - Ready
                      - Unreachable
                      - Succeeded
                      - Failed
                      - Released
                      description: The state of its client.
                    message:
                      type: string
                      description: Why it isn't ready.
                  required:
                  - name
                  - namespace
                description: Chosen once there are enough, and then kept for the whole
                  run.
              startTime:
                type: string
                format: date-time
                description: When the sites were chosen.
              completionTime:
                type: string
                format: date-time
                description: When it ended.
              run:
                type: object
                description: A Flower run. It is recorded before the pod that submits
                  it is created.
                properties:
                  id:
                    type: string
                    description: Flower's id, once it is submitted.
                  flowerVersion:
                    type: string
                    description: The Flower version in the server's image.
                  round:
                    type: integer
                    format: int64
                    description: The latest round that has begun.
                  rounds:
                    type: array
                    items:
                      type: object
                      description: A round, as the app's strategy logged it.
                      properties:
                        round:
                          type: integer
                          format: int64
                          description: Its number, from 1.
                        results:
                          type: integer
                          format: int64
                          description: How many clients trained.
                        failures:
                          type: integer
                          format: int64
                          description: How many failed to.
                        train:
                          type: object
                          additionalProperties:
                            type: number
                          description: The clients' training metrics, aggregated.
                        evaluate:
                          type: object
                          additionalProperties:
                            type: number
                          description: The clients' evaluation metrics, aggregated.
                        server:
                          type: object
                          additionalProperties:
                            type: number
                          description: The server's own evaluation.
                      required:
                      - round
                    description: The last 200 rounds.
              serverPod:
                type: string
                description: The pod in which an OpenFL server has begun to train.
                  Another would start at round 1.
              destination:
                type: object
                description: Where the model is being written, whatever an edit of
                  the spec says meanwhile.
                properties:
                  claim:
                    type: string
                    description: The PersistentVolumeClaim.
                  file:
                    type: string
                    description: The file's path from the top of the claim.
                required:
                - claim
                - file
              model:
                type: object
                description: A model on a volume.
                properties:
                  claim:
                    type: string
                    description: The PersistentVolumeClaim.
                  file:
                    type: string
                    description: The file's path from the top of the claim.
                required:
                - claim
                - file
          apiVersion:
            type: string
          kind:
            type: string
