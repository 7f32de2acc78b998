# Written by `make chart` from the domains' declarations.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: machinehealthchecks.machine.openshift.io
spec:
  group: machine.openshift.io
  names:
    kind: MachineHealthCheck
    listKind: MachineHealthCheckList
    plural: machinehealthchecks
    singular: machinehealthcheck
    shortNames:
    - mhc
    - mhcs
  scope: Namespaced
  versions:
  - name: v1beta1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: MaxUnhealthy
      jsonPath: .spec.maxUnhealthy
      type: string
    - name: ExpectedMachines
      jsonPath: .status.expectedMachines
      type: integer
    - name: CurrentHealthy
      jsonPath: .status.currentHealthy
      type: integer
    schema:
      openAPIV3Schema:
        type: object
        description: Replaces or repairs Machines that stay unhealthy.
        properties:
          metadata:
            type: object
          spec:
            type: object
            description: Which Machines to watch, and when to give up on one.
            properties:
              selector:
                type: object
                description: Empty selects every Machine of the namespace.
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
              unhealthyConditions:
                type: array
                items:
                  type: object
                  description: A state of a Node that must not last.
                  properties:
                    type:
                      type: string
                      description: The Node condition, such as Ready.
                    status:
                      type: string
                      description: True, False or Unknown.
                    timeout:
                      type: string
                      description: How long it may last, such as 5m.
                description: Any one of these makes a Machine unhealthy.
              maxUnhealthy:
                x-kubernetes-int-or-string: true
                description: With more than this many not healthy, none is remediated.
                  A percentage rounds down.
                default: 100%
              nodeStartupTimeout:
                type: string
                description: How long after its creation a Machine must have a Node.
                  0 is no limit.
                default: 10m
              remediationTemplate:
                type: object
                description: A template in this namespace, from which a request is
                  made in place of a deletion.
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
          status:
            type: object
            description: The health of the selected Machines.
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
              expectedMachines:
                type: integer
                format: int64
                description: The selected Machines.
              currentHealthy:
                type: integer
                format: int64
                description: How many of them are healthy.
              remediationsAllowed:
                type: integer
                format: int64
                description: How many more may turn unhealthy before remediation stops.
          apiVersion:
            type: string
          kind:
            type: string
