# Written by `make chart` from the domains' declarations.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: machines.machine.openshift.io
spec:
  group: machine.openshift.io
  names:
    kind: Machine
    listKind: MachineList
    plural: machines
    singular: machine
  scope: Namespaced
  versions:
  - name: v1beta1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Phase
      jsonPath: .status.phase
      type: string
    - name: Type
      jsonPath: .metadata.labels['machine\.openshift\.io/instance-type']
      type: string
    - name: Region
      jsonPath: .metadata.labels['machine\.openshift\.io/region']
      type: string
    - name: Zone
      jsonPath: .metadata.labels['machine\.openshift\.io/zone']
      type: string
    - name: Age
      jsonPath: .metadata.creationTimestamp
      type: date
    - name: Node
      jsonPath: .status.nodeRef.name
      type: string
      priority: 1
    - name: ProviderID
      jsonPath: .spec.providerID
      type: string
      priority: 1
    - name: State
      jsonPath: .metadata.annotations['machine\.openshift\.io/instance-state']
      type: string
      priority: 1
    schema:
      openAPIV3Schema:
        type: object
        description: An instance that is to run a Node.
        properties:
          metadata:
            type: object
          spec:
            type: object
            description: An instance, and what its Node is to carry.
            properties:
              providerSpec:
                type: object
                description: What instance to make.
                properties:
                  value:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: The provider's own settings. Their kind names the
                      provider.
              providerID:
                type: string
                description: The provider's name for the instance, by which its Node
                  is found.
              metadata:
                type: object
                description: Labels and annotations that are kept on the Node.
                properties:
                  labels:
                    type: object
                    additionalProperties:
                      type: string
                    description: Labels to give it.
                  annotations:
                    type: object
                    additionalProperties:
                      type: string
                    description: Annotations to give it.
                  name:
                    type: string
                    description: Not used.
                  generateName:
                    type: string
                    description: Not used.
                  namespace:
                    type: string
                    description: Not used.
                  ownerReferences:
                    type: array
                    items:
                      type: object
                      description: An object that this one belongs to.
                      properties:
                        apiVersion:
                          type: string
                          description: The owner's group and version.
                        kind:
                          type: string
                          description: Its kind.
                        name:
                          type: string
                          description: Its name.
                        uid:
                          type: string
                          description: Its UID, which distinguishes it from other
                            objects of that name.
                        controller:
                          type: boolean
                          description: Whether it manages the object.
                        blockOwnerDeletion:
                          type: boolean
                          description: Whether its deletion waits for the object.
                      required:
                      - apiVersion
                      - kind
                      - name
                      - uid
                    description: Not used.
              taints:
                type: array
                items:
                  type: object
                  description: Keeps pods that don't tolerate it off a Node.
                  properties:
                    key:
                      type: string
                      description: What a toleration names.
                    effect:
                      type: string
                      description: NoSchedule, PreferNoSchedule or NoExecute.
                    value:
                      type: string
                      description: What a toleration may compare.
                    timeAdded:
                      type: string
                      format: date-time
                      description: When it was added.
                  required:
                  - key
                  - effect
                description: Taints that are kept on the Node.
              lifecycleHooks:
                type: object
                description: What deletion waits for.
                properties:
                  preDrain:
                    type: array
                    items:
                      type: object
                      description: Holds up a step of the Machine's deletion until
                        its owner removes it.
                      properties:
                        name:
                          type: string
                          description: What it is for.
                        owner:
                          type: string
                          description: Who will remove it.
                      required:
                      - name
                      - owner
                    description: Before the Node is drained.
                  preTerminate:
                    type: array
                    items:
                      type: object
                      description: Holds up a step of the Machine's deletion until
                        its owner removes it.
                      properties:
                        name:
                          type: string
                          description: What it is for.
                        owner:
                          type: string
                          description: Who will remove it.
                      required:
                      - name
                      - owner
                    description: Before the instance is deleted.
              nodeDrainTimeout:
                type: string
                pattern: "^(0|([0-9]+(\\.[0-9]+)?(ns|us|\xB5s|ms|s|m|h))+)$"
                description: How long a drain may take before deletion goes on without
                  it. Unset or 0 is no limit.
          status:
            type: object
            description: The observed state of the instance and its Node.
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
                    severity:
                      type: string
                      description: How much it matters that the condition doesn't
                        hold.
                  required:
                  - type
                  - status
                  - lastTransitionTime
                description: What has happened to the object, and what it waits for.
              authoritativeAPI:
                type: string
                description: With ClusterAPI or Migrating, the object is left alone.
              phase:
                type: string
                description: Provisioning, Provisioned, Running, Failed or Deleting.
              addresses:
                type: array
                items:
                  type: object
                  description: A way to reach an instance.
                  properties:
                    type:
                      type: string
                      description: InternalIP, Hostname or the like.
                    address:
                      type: string
                      description: The address or name.
                  required:
                  - type
                  - address
                description: The instance's addresses.
              nodeRef:
                type: object
                description: The Node that runs on the instance.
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
                    description: Its UID, which distinguishes it from other objects
                      of that name.
                  resourceVersion:
                    type: string
                    description: Not used.
                  fieldPath:
                    type: string
                    description: Not used.
              providerStatus:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                description: The provider's own status.
              errorReason:
                type: string
                description: Why the Machine has failed, as a word for programs.
              errorMessage:
                type: string
                description: Why the Machine has failed.
              lastOperation:
                type: object
                description: What some providers last did.
                properties:
                  description:
                    type: string
                    description: The operation, as a sentence.
                  lastUpdated:
                    type: string
                    format: date-time
                    description: When it last changed.
                  state:
                    type: string
                    description: How it went.
                  type:
                    type: string
                    description: Create, Update or Delete.
              lastUpdated:
                type: string
                format: date-time
                description: When this status, or the Node's readiness, last changed.
          apiVersion:
            type: string
          kind:
            type: string
