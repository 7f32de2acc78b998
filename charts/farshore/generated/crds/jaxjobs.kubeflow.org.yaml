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
