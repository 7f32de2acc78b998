# Written by `make chart` from the domains' declarations.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: machinesets.machine.openshift.io
spec:
  group: machine.openshift.io
  names:
    kind: MachineSet
    listKind: MachineSetList
    plural: machinesets
    singular: machineset
  scope: Namespaced
  versions:
  - name: v1beta1
    served: true
    storage: true
    subresources:
      status: {}
      scale:
        specReplicasPath: .spec.replicas
        statusReplicasPath: .status.replicas
        labelSelectorPath: .status.labelSelector
    additionalPrinterColumns:
    - name: Desired
      jsonPath: .spec.replicas
      type: integer
    - name: Current
      jsonPath: .status.replicas
      type: integer
    - name: Ready
      jsonPath: .status.readyReplicas
      type: integer
    - name: Available
      jsonPath: .status.availableReplicas
      type: integer
    - name: Age
      jsonPath: .metadata.creationTimestamp
      type: date
    schema:
      openAPIV3Schema:
        type: object
        description: Keeps a number of identical Machines.
        properties:
          metadata:
            type: object
          spec:
            type: object
            description: How many Machines to keep, and of what sort.
            properties:
              replicas:
                type: integer
                format: int64
                description: How many Machines to keep. Failed ones count.
                default: 1
              selector:
                type: object
                description: The set's Machines. It must not be empty, and must match
                  the template's labels.
                properties:
                  matchLabels:
                    type: object
                    additionalProperties:
                      type: string
                    description: Labels that must have these values.
                  matchExpressions:
                    type: array
                    items:
                      type: object
                      description: A test of one label.
                      properties:
                        key:
                          type: string
                          description: The label.
                        operator:
                          type: string
                          description: In, NotIn, Exists or DoesNotExist.
                        values:
                          type: array
                          items:
                            type: string
                          description: For In and NotIn.
                      required:
                      - key
                      - operator
                    description: Tests that must all pass.
              template:
                type: object
                description: What new Machines are made from. Those that exist are
                  never changed.
                properties:
                  metadata:
                    type: object
                    description: Metadata for another object. Only labels and annotations
                      are passed on.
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
                            description: The provider's own settings. Their kind names
                              the provider.
                      providerID:
                        type: string
                        description: The provider's name for the instance, by which
                          its Node is found.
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
                                  description: Its UID, which distinguishes it from
                                    other objects of that name.
                                controller:
                                  type: boolean
                                  description: Whether it manages the object.
                                blockOwnerDeletion:
                                  type: boolean
                                  description: Whether its deletion waits for the
                                    object.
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
                              description: Holds up a step of the Machine's deletion
                                until its owner removes it.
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
                              description: Holds up a step of the Machine's deletion
                                until its owner removes it.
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
                        description: How long a drain may take before deletion goes
                          on without it. Unset or 0 is no limit.
              minReadySeconds:
                type: integer
                format: int64
                description: How long a Node must have been Ready for its Machine
                  to count as available.
              deletePolicy:
                type: string
                enum:
                - Newest
                - Oldest
                - Random
                description: Which Machines go after the marked and the failed. By
                  default, those without a Node.
          status:
            type: object
            description: The observed state of the set's Machines.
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
              replicas:
                type: integer
                format: int64
                description: How many Machines it has, not counting those being deleted.
              fullyLabeledReplicas:
                type: integer
                format: int64
                description: How many have all the template's labels.
              readyReplicas:
                type: integer
                format: int64
                description: How many have a Node that is Ready.
              availableReplicas:
                type: integer
                format: int64
                description: How many have a Node that has been Ready for minReadySeconds.
              observedGeneration:
                type: integer
                format: int64
                description: The generation of the spec that this describes.
              labelSelector:
                type: string
                description: The selector as text, for autoscalers.
              namesUsed:
                type: integer
                format: int64
                description: How many names of its sequence the set has given to Machines.
              errorReason:
                type: string
                description: InvalidConfiguration, if the spec cannot work.
              errorMessage:
                type: string
                description: What is wrong with the spec.
          apiVersion:
            type: string
          kind:
            type: string
