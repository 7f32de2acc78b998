# Written by `make chart` from the domains' declarations.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kfdefs.kfdef.apps.kubeflow.org
spec:
  group: kfdef.apps.kubeflow.org
  names:
    kind: KfDef
    listKind: KfDefList
    plural: kfdefs
    singular: kfdef
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Ready
      jsonPath: .status.conditions[?(@.type=="Ready")].status
      type: string
    - name: Reason
      jsonPath: .status.conditions[?(@.type=="Ready")].reason
      type: string
    - name: Age
      jsonPath: .metadata.creationTimestamp
      type: date
    - name: Message
      jsonPath: .status.conditions[?(@.type=="Ready")].message
      type: string
    schema:
      openAPIV3Schema:
        type: object
        description: A platform, built from kustomize directories, installed and kept
          repaired.
        properties:
          metadata:
            type: object
          spec:
            type: object
            description: What to install, where, and as whom.
            properties:
              version:
                type: string
                description: A caption.
              repos:
                type: array
                items:
                  type: object
                  description: A tree of kustomize directories.
                  properties:
                    name:
                      type: string
                      minLength: 1
                      maxLength: 253
                      description: What applications call it.
                    uri:
                      type: string
                      description: A .tar.gz over http(s), git::URL[//DIRECTORY][?ref=REF],
                        or an allowed local path.
                    checksum:
                      type: string
                      pattern: ^(sha256:[0-9a-f]{64}|sha1:[0-9a-f]{40})?$
                      description: 'sha256: and the archive''s digest, or sha1: and
                        the commit. Anything else is refused.'
                    secretRef:
                      type: object
                      description: Holds username and password, or bearerToken; and
                        ca.crt for a private authority.
                      properties:
                        name:
                          type: string
                          minLength: 1
                          maxLength: 253
                          description: Its name.
                      required:
                      - name
                  required:
                  - name
                  - uri
                description: The sources. Those that no application uses are not fetched.
              applications:
                type: array
                items:
                  type: object
                  description: One kustomize build.
                  properties:
                    name:
                      type: string
                      minLength: 1
                      maxLength: 253
                      description: Its name. If several applications share a name,
                        only the first is applied.
                    kustomizeConfig:
                      type: object
                      description: What to build.
                      properties:
                        repoRef:
                          type: object
                          description: A directory in a repo.
                          properties:
                            name:
                              type: string
                              description: The repo.
                              default: manifests
                            path:
                              type: string
                              description: The directory, from the repo's root.
                        overlays:
                          type: array
                          items:
                            type: string
                          description: Directories under overlays/, in order. For
                            Legacy mode.
                        parameters:
                          type: array
                          items:
                            type: object
                            description: A line of params.env.
                            properties:
                              name:
                                type: string
                                description: The line's key.
                              value:
                                type: string
                                description: Its new value.
                            required:
                            - name
                          description: Values for params.env. For Legacy mode.
                        mode:
                          type: string
                          enum:
                          - InPlace
                          - Legacy
                          - Stack
                          description: InPlace builds the directory as `kustomize
                            build` does. The default is Stack if any application is
                            called kubeflow-apps, and otherwise Legacy.
                      required:
                      - repoRef
                  required:
                  - name
                  - kustomizeConfig
                maxItems: 500
                description: Applied in this order.
              plugins:
                type: array
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                description: Plugins are not run. Those for a cloud are reported as
                  unsupported.
              secrets:
                type: array
                items:
                  type: object
                  description: A value that only plugins read.
                  properties:
                    name:
                      type: string
                      description: What plugins call it.
                    secretSource:
                      type: object
                      description: Where a plugin's secret comes from.
                      properties:
                        literalSource:
                          type: object
                          additionalProperties:
                            type: string
                          description: Holds the value.
                        envSource:
                          type: object
                          additionalProperties:
                            type: string
                          description: Refused, since it would read the operator's
                            environment.
                description: These are not used, since plugins are not run.
              kubeConfig:
                type: object
                description: The kubeconfig of another cluster to install on.
                properties:
                  secretRef:
                    type: object
                    description: A Secret in the KfDef's namespace.
                    properties:
                      name:
                        type: string
                        minLength: 1
                        maxLength: 253
                        description: Its name.
                      key:
                        type: string
                        description: The entry to read. By default value, value.yaml
                          or kubeconfig.
                    required:
                    - name
                required:
                - secretRef
              serviceAccountName:
                type: string
                pattern: ^[-.a-z0-9]{0,253}$
                description: Act with the rights of this account in the KfDef's namespace.
              suspend:
                type: boolean
                description: Fetch, apply, repair and delete nothing.
              interval:
                type: string
                pattern: ^([0-9]{1,5}(ms|s|m|h)){1,4}$
                description: Fetch the repos again this often. Without it, a branch
                  that moves is not followed.
              wait:
                type: boolean
                description: Be Ready only when the objects are healthy, and not as
                  soon as they are applied.
                default: true
              timeout:
                type: string
                pattern: ^([0-9]{1,5}(ms|s|m|h)){1,4}$
                description: How long it may take to become Ready before it counts
                  as Stalled. Work goes on after.
                default: 10m
              deletionPolicy:
                type: string
                enum:
                - Delete
                - Orphan
                - RetainData
                description: What becomes of objects that leave the manifests, and
                  of all when the KfDef is deleted. RetainData keeps Namespaces, claims,
                  volumes and CRDs. Orphan keeps everything.
                default: Delete
              recreate:
                type: boolean
                description: Delete an object and create it again if one of its immutable
                  fields has to change. Namespaces, claims, volumes, CRDs and custom
                  objects are never recreated.
            x-kubernetes-validations:
            - rule: has(self.kubeConfig) == has(oldSelf.kubeConfig)
              message: 'kubeConfig cannot be added or removed: what is installed would
                be left behind'
          status:
            type: object
            description: What is installed, and what is in the way.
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
              observedGeneration:
                type: integer
                format: int64
                description: The generation of the spec that this describes.
              lastAttemptedRevision:
                type: string
                description: The digest of the build that is being applied and kept
                  repaired.
              lastAppliedRevision:
                type: string
                description: The digest of the last build that was installed in full.
              builtFrom:
                type: string
                description: A digest of the parts of the spec that lastAttemptedRevision
                  was built from.
              reposCache:
                type: array
                items:
                  type: object
                  description: A repo as it was fetched.
                  properties:
                    name:
                      type: string
                      description: Its name in the spec.
                    revision:
                      type: string
                      description: The archive's digest, or the commit. A local directory
                        has none.
                  required:
                  - name
                description: What lastAttemptedRevision was built from.
              progressingSince:
                type: string
                format: date-time
                description: When the timeout started.
              applications:
                type: array
                items:
                  type: object
                  description: The observed state of one application.
                  properties:
                    name:
                      type: string
                      description: Its name in the spec.
                    phase:
                      type: string
                      enum:
                      - Ready
                      - Progressing
                      - Failed
                      description: Failed if it cannot be built, or if one of its
                        objects cannot recover by itself.
                    objects:
                      type: integer
                      format: int64
                      description: How many objects its build gave.
                    installed:
                      type: integer
                      format: int64
                      description: How many of those the cluster has accepted.
                    problems:
                      type: array
                      items:
                        type: object
                        description: An object that is not yet installed and healthy.
                        properties:
                          object:
                            type: string
                            description: Its kind, namespace and name.
                          reason:
                            type: string
                            description: The cause, as a word for programs.
                          message:
                            type: string
                            description: The cause, as a sentence for people.
                        required:
                        - object
                        - reason
                        - message
                      description: The objects that are not installed, or not healthy.
                    warnings:
                      type: array
                      items:
                        type: string
                      description: Settings that had no effect, and objects that are
                        not applied exactly as written.
                  required:
                  - name
                  - phase
                description: The result for each application.
              inventory:
                type: array
                items:
                  type: object
                  description: An object that has been applied, or is about to be.
                  properties:
                    apiVersion:
                      type: string
                      description: The version it was applied in.
                    kind:
                      type: string
                      description: Its kind.
                    name:
                      type: string
                      description: Its name.
                    namespace:
                      type: string
                      description: Its namespace, if its kind has them.
                    application:
                      type: string
                      description: The application that it came from.
                    keep:
                      type: boolean
                      description: Whether the repo forbids its deletion, even if
                        the live object lacks the annotation.
                    ran:
                      type: string
                      description: For a Job that deletes itself, the digest of the
                        manifest that has been run.
                  required:
                  - apiVersion
                  - kind
                  - name
                description: Every object that pruning and deletion have to consider.
          apiVersion:
            type: string
          kind:
            type: string
  - name: v1beta1
    served: true
    storage: false
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Ready
      jsonPath: .status.conditions[?(@.type=="Ready")].status
      type: string
    - name: Reason
      jsonPath: .status.conditions[?(@.type=="Ready")].reason
      type: string
    - name: Age
      jsonPath: .metadata.creationTimestamp
      type: date
    - name: Message
      jsonPath: .status.conditions[?(@.type=="Ready")].message
      type: string
    schema:
      openAPIV3Schema:
        type: object
        description: A platform, built from kustomize directories, installed and kept
          repaired.
        properties:
          metadata:
            type: object
          spec:
            type: object
            description: What to install, where, and as whom.
            properties:
              version:
                type: string
                description: A caption.
              repos:
                type: array
                items:
                  type: object
                  description: A tree of kustomize directories.
                  properties:
                    name:
                      type: string
                      minLength: 1
                      maxLength: 253
                      description: What applications call it.
                    uri:
                      type: string
                      description: A .tar.gz over http(s), git::URL[//DIRECTORY][?ref=REF],
                        or an allowed local path.
                    checksum:
                      type: string
                      pattern: ^(sha256:[0-9a-f]{64}|sha1:[0-9a-f]{40})?$
                      description: 'sha256: and the archive''s digest, or sha1: and
                        the commit. Anything else is refused.'
                    secretRef:
                      type: object
                      description: Holds username and password, or bearerToken; and
                        ca.crt for a private authority.
                      properties:
                        name:
                          type: string
                          minLength: 1
                          maxLength: 253
                          description: Its name.
                      required:
                      - name
                  required:
                  - name
                  - uri
                description: The sources. Those that no application uses are not fetched.
              applications:
                type: array
                items:
                  type: object
                  description: One kustomize build.
                  properties:
                    name:
                      type: string
                      minLength: 1
                      maxLength: 253
                      description: Its name. If several applications share a name,
                        only the first is applied.
                    kustomizeConfig:
                      type: object
                      description: What to build.
                      properties:
                        repoRef:
                          type: object
                          description: A directory in a repo.
                          properties:
                            name:
                              type: string
                              description: The repo.
                              default: manifests
                            path:
                              type: string
                              description: The directory, from the repo's root.
                        overlays:
                          type: array
                          items:
                            type: string
                          description: Directories under overlays/, in order. For
                            Legacy mode.
                        parameters:
                          type: array
                          items:
                            type: object
                            description: A line of params.env.
                            properties:
                              name:
                                type: string
                                description: The line's key.
                              value:
                                type: string
                                description: Its new value.
                            required:
                            - name
                          description: Values for params.env. For Legacy mode.
                        mode:
                          type: string
                          enum:
                          - InPlace
                          - Legacy
                          - Stack
                          description: InPlace builds the directory as `kustomize
                            build` does. The default is Stack if any application is
                            called kubeflow-apps, and otherwise Legacy.
                      required:
                      - repoRef
                  required:
                  - name
                  - kustomizeConfig
                maxItems: 500
                description: Applied in this order.
              plugins:
                type: array
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                description: Plugins are not run. Those for a cloud are reported as
                  unsupported.
              secrets:
                type: array
                items:
                  type: object
                  description: A value that only plugins read.
                  properties:
                    name:
                      type: string
                      description: What plugins call it.
                    secretSource:
                      type: object
                      description: Where a plugin's secret comes from.
                      properties:
                        literalSource:
                          type: object
                          additionalProperties:
                            type: string
                          description: Holds the value.
                        envSource:
                          type: object
                          additionalProperties:
                            type: string
                          description: Refused, since it would read the operator's
                            environment.
                description: These are not used, since plugins are not run.
              kubeConfig:
                type: object
                description: The kubeconfig of another cluster to install on.
                properties:
                  secretRef:
                    type: object
                    description: A Secret in the KfDef's namespace.
                    properties:
                      name:
                        type: string
                        minLength: 1
                        maxLength: 253
                        description: Its name.
                      key:
                        type: string
                        description: The entry to read. By default value, value.yaml
                          or kubeconfig.
                    required:
                    - name
                required:
                - secretRef
              serviceAccountName:
                type: string
                pattern: ^[-.a-z0-9]{0,253}$
                description: Act with the rights of this account in the KfDef's namespace.
              suspend:
                type: boolean
                description: Fetch, apply, repair and delete nothing.
              interval:
                type: string
                pattern: ^([0-9]{1,5}(ms|s|m|h)){1,4}$
                description: Fetch the repos again this often. Without it, a branch
                  that moves is not followed.
              wait:
                type: boolean
                description: Be Ready only when the objects are healthy, and not as
                  soon as they are applied.
                default: true
              timeout:
                type: string
                pattern: ^([0-9]{1,5}(ms|s|m|h)){1,4}$
                description: How long it may take to become Ready before it counts
                  as Stalled. Work goes on after.
                default: 10m
              deletionPolicy:
                type: string
                enum:
                - Delete
                - Orphan
                - RetainData
                description: What becomes of objects that leave the manifests, and
                  of all when the KfDef is deleted. RetainData keeps Namespaces, claims,
                  volumes and CRDs. Orphan keeps everything.
                default: Delete
              recreate:
                type: boolean
                description: Delete an object and create it again if one of its immutable
                  fields has to change. Namespaces, claims, volumes, CRDs and custom
                  objects are never recreated.
            x-kubernetes-validations:
            - rule: has(self.kubeConfig) == has(oldSelf.kubeConfig)
              message: 'kubeConfig cannot be added or removed: what is installed would
                be left behind'
          status:
            type: object
            description: What is installed, and what is in the way.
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
              observedGeneration:
                type: integer
                format: int64
                description: The generation of the spec that this describes.
              lastAttemptedRevision:
                type: string
                description: The digest of the build that is being applied and kept
                  repaired.
              lastAppliedRevision:
                type: string
                description: The digest of the last build that was installed in full.
              builtFrom:
                type: string
                description: A digest of the parts of the spec that lastAttemptedRevision
                  was built from.
              reposCache:
                type: array
                items:
                  type: object
                  description: A repo as it was fetched.
                  properties:
                    name:
                      type: string
                      description: Its name in the spec.
                    revision:
                      type: string
                      description: The archive's digest, or the commit. A local directory
                        has none.
                  required:
                  - name
                description: What lastAttemptedRevision was built from.
              progressingSince:
                type: string
                format: date-time
                description: When the timeout started.
              applications:
                type: array
                items:
                  type: object
                  description: The observed state of one application.
                  properties:
                    name:
                      type: string
                      description: Its name in the spec.
                    phase:
                      type: string
                      enum:
                      - Ready
                      - Progressing
                      - Failed
                      description: Failed if it cannot be built, or if one of its
                        objects cannot recover by itself.
                    objects:
                      type: integer
                      format: int64
                      description: How many objects its build gave.
                    installed:
                      type: integer
                      format: int64
                      description: How many of those the cluster has accepted.
                    problems:
                      type: array
                      items:
                        type: object
                        description: An object that is not yet installed and healthy.
                        properties:
                          object:
                            type: string
                            description: Its kind, namespace and name.
                          reason:
                            type: string
                            description: The cause, as a word for programs.
                          message:
                            type: string
                            description: The cause, as a sentence for people.
                        required:
                        - object
                        - reason
                        - message
                      description: The objects that are not installed, or not healthy.
                    warnings:
                      type: array
                      items:
                        type: string
                      description: Settings that had no effect, and objects that are
                        not applied exactly as written.
                  required:
                  - name
                  - phase
                description: The result for each application.
              inventory:
                type: array
                items:
                  type: object
                  description: An object that has been applied, or is about to be.
                  properties:
                    apiVersion:
                      type: string
                      description: The version it was applied in.
                    kind:
                      type: string
                      description: Its kind.
                    name:
                      type: string
                      description: Its name.
                    namespace:
                      type: string
                      description: Its namespace, if its kind has them.
                    application:
                      type: string
                      description: The application that it came from.
                    keep:
                      type: boolean
                      description: Whether the repo forbids its deletion, even if
                        the live object lacks the annotation.
                    ran:
                      type: string
                      description: For a Job that deletes itself, the digest of the
                        manifest that has been run.
                  required:
                  - apiVersion
                  - kind
                  - name
                description: Every object that pruning and deletion have to consider.
          apiVersion:
            type: string
          kind:
            type: string
