# Written by `make chart` from the domains' declarations.
election:
- apiGroups:
  - ''
  resources:
  - pods
  verbs:
  - patch
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
  - get
  - patch
secureMetrics:
- apiGroups:
  - authentication.k8s.io
  resources:
  - tokenreviews
  verbs:
  - create
- apiGroups:
  - authorization.k8s.io
  resources:
  - subjectaccessreviews
  verbs:
  - create
domains:
  edge:
    crds:
    - crds/proplets.propeller.propeller.absmach.eu.yaml
    - crds/tasks.propeller.propeller.absmach.eu.yaml
    - crds/propellerjobs.propeller.propeller.absmach.eu.yaml
    - crds/federatedjobs.propeller.propeller.absmach.eu.yaml
    - crds/trainingrounds.propeller.propeller.absmach.eu.yaml
    - crds/models.farshore.dev.yaml
    - crds/modelrollouts.farshore.dev.yaml
    - crds/modelclaims.farshore.dev.yaml
    cluster: []
    namespace:
    - apiGroups:
      - ''
      resources:
      - configmaps
      - secrets
      verbs:
      - create
      - get
    - apiGroups:
      - ''
      resources:
      - events
      verbs:
      - create
    - apiGroups:
      - ''
      resources:
      - pods
      verbs:
      - list
    - apiGroups:
      - apps
      resources:
      - deployments
      verbs:
      - create
      - get
      - list
      - patch
      - watch
    - apiGroups:
      - batch
      resources:
      - jobs
      verbs:
      - create
      - delete
      - get
      - list
      - watch
    - apiGroups:
      - coordination.k8s.io
      resources:
      - leases
      verbs:
      - delete
      - get
      - list
      - patch
      - watch
    - apiGroups:
      - farshore.dev
      resources:
      - modelclaims
      - modelrollouts
      verbs:
      - get
      - list
      - patch
      - watch
    - apiGroups:
      - farshore.dev
      resources:
      - modelclaims/finalizers
      - modelrollouts/finalizers
      - models/finalizers
      verbs:
      - update
    - apiGroups:
      - farshore.dev
      resources:
      - modelclaims/status
      - modelrollouts/status
      - models/status
      verbs:
      - patch
    - apiGroups:
      - farshore.dev
      resources:
      - models
      verbs:
      - create
      - get
      - list
      - patch
      - watch
    - apiGroups:
      - propeller.propeller.absmach.eu
      resources:
      - federatedjobs
      - proplets
      verbs:
      - create
      - get
      - list
      - patch
      - watch
    - apiGroups:
      - propeller.propeller.absmach.eu
      resources:
      - federatedjobs/finalizers
      - propellerjobs/finalizers
      - proplets/finalizers
      - tasks/finalizers
      - trainingrounds/finalizers
      verbs:
      - update
    - apiGroups:
      - propeller.propeller.absmach.eu
      resources:
      - federatedjobs/status
      - propellerjobs/status
      - proplets/status
      - tasks/status
      - trainingrounds/status
      verbs:
      - patch
    - apiGroups:
      - propeller.propeller.absmach.eu
      resources:
      - propellerjobs
      verbs:
      - delete
      - get
      - list
      - patch
      - watch
    - apiGroups:
      - propeller.propeller.absmach.eu
      resources:
      - tasks
      verbs:
      - create
      - delete
      - deletecollection
      - get
      - list
      - patch
      - watch
    - apiGroups:
      - propeller.propeller.absmach.eu
      resources:
      - trainingrounds
      verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
    - apiGroups:
      - propeller.propeller.abstractmachines.fr
      resources:
      - federatedjobs
      - proplets
      verbs:
      - get
      - list
      - patch
      - watch
    - apiGroups:
      - propeller.propeller.abstractmachines.fr
      resources:
      - federatedjobs/finalizers
      - propellerjobs/finalizers
      - proplets/finalizers
      - tasks/finalizers
      - trainingrounds/finalizers
      verbs:
      - update
    - apiGroups:
      - propeller.propeller.abstractmachines.fr
      resources:
      - federatedjobs/status
      - propellerjobs/status
      - proplets/status
      - tasks/status
      - trainingrounds/status
      verbs:
      - patch
    - apiGroups:
      - propeller.propeller.abstractmachines.fr
      resources:
      - propellerjobs
      verbs:
      - delete
      - get
      - list
      - patch
      - watch
    - apiGroups:
      - propeller.propeller.abstractmachines.fr
      resources:
      - tasks
      verbs:
      - create
      - delete
      - deletecollection
      - get
      - list
      - patch
      - watch
    - apiGroups:
      - propeller.propeller.abstractmachines.fr
      resources:
      - trainingrounds
      verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
    view:
    - apiGroups:
      - farshore.dev
      resources:
      - modelclaims
      - modelclaims/status
      - modelrollouts
      - modelrollouts/status
      - models
      - models/status
      verbs:
      - get
      - list
      - watch
    - apiGroups:
      - propeller.propeller.absmach.eu
      resources:
      - federatedjobs
      - federatedjobs/status
      - propellerjobs
      - propellerjobs/status
      - proplets
      - proplets/status
      - tasks
      - tasks/status
      - trainingrounds
      - trainingrounds/status
      verbs:
      - get
      - list
      - watch
    - apiGroups:
      - propeller.propeller.abstractmachines.fr
      resources:
      - federatedjobs
      - federatedjobs/status
      - propellerjobs
      - propellerjobs/status
      - proplets
      - proplets/status
      - tasks
      - tasks/status
      - trainingrounds
      - trainingrounds/status
      verbs:
      - get
      - list
      - watch
    edit:
    - apiGroups:
      - farshore.dev
      resources:
      - modelclaims
      - modelrollouts
      - models
      verbs:
      - create
      - delete
      - deletecollection
      - get
      - list
      - patch
      - update
      - watch
    - apiGroups:
      - farshore.dev
      resources:
      - modelclaims/status
      - modelrollouts/status
      - models/status
      verbs:
      - get
      - list
      - watch
    - apiGroups:
      - propeller.propeller.absmach.eu
      resources:
      - federatedjobs
      - propellerjobs
      - proplets
      - tasks
      - trainingrounds
      verbs:
      - create
      - delete
      - deletecollection
      - get
      - list
      - patch
      - update
      - watch
    - apiGroups:
      - propeller.propeller.absmach.eu
      resources:
      - federatedjobs/status
      - propellerjobs/status
      - proplets/status
      - tasks/status
      - trainingrounds/status
      verbs:
      - get
      - list
      - watch
    - apiGroups:
      - propeller.propeller.abstractmachines.fr
      resources:
      - federatedjobs
      - propellerjobs
      - proplets
      - tasks
      - trainingrounds
      verbs:
      - create
      - delete
      - deletecollection
      - get
      - list
      - patch
      - update
      - watch
    - apiGroups:
      - propeller.propeller.abstractmachines.fr
      resources:
      - federatedjobs/status
      - propellerjobs/status
      - proplets/status
      - tasks/status
      - trainingrounds/status
      verbs:
      - get
      - list
      - watch
    admin:
    - apiGroups:
      - farshore.dev
      resources:
      - modelclaims
      - modelrollouts
      - models
      verbs:
      - create
      - delete
      - deletecollection
      - get
      - list
      - patch
      - update
      - watch
    - apiGroups:
      - farshore.dev
      resources:
      - modelclaims/status
      - modelrollouts/status
      - models/status
      verbs:
      - get
      - list
      - patch
      - update
      - watch
    - apiGroups:
      - propeller.propeller.absmach.eu
      resources:
      - federatedjobs
      - propellerjobs
      - proplets
      - tasks
      - trainingrounds
      verbs:
      - create
      - delete
      - deletecollection
      - get
      - list
      - patch
      - update
      - watch
    - apiGroups:
      - propeller.propeller.absmach.eu
      resources:
      - federatedjobs/status
      - propellerjobs/status
      - proplets/status
      - tasks/status
      - trainingrounds/status
      verbs:
      - get
      - list
      - patch
      - update
      - watch
    - apiGroups:
      - propeller.propeller.abstractmachines.fr
      resources:
      - federatedjobs
      - propellerjobs
      - proplets
      - tasks
      - trainingrounds
      verbs:
      - create
      - delete
      - deletecollection
      - get
      - list
      - patch
      - update
      - watch
    - apiGroups:
      - propeller.propeller.abstractmachines.fr
      resources:
      - federatedjobs/status
      - propellerjobs/status
      - proplets/status
      - tasks/status
      - trainingrounds/status
      verbs:
      - get
      - list
      - patch
      - update
      - watch
    legacyCrds:
    - crds/proplets.propeller.propeller.abstractmachines.fr.yaml
    - crds/tasks.propeller.propeller.abstractmachines.fr.yaml
    - crds/propellerjobs.propeller.propeller.abstractmachines.fr.yaml
    - crds/federatedjobs.propeller.propeller.abstractmachines.fr.yaml
    - crds/trainingrounds.propeller.propeller.abstractmachines.fr.yaml
    options: {}
  training:
    crds:
    - crds/pytorchjobs.kubeflow.org.yaml
    - crds/tfjobs.kubeflow.org.yaml
    - crds/xgboostjobs.kubeflow.org.yaml
    - crds/mxjobs.kubeflow.org.yaml
    - crds/jaxjobs.kubeflow.org.yaml
    - crds/paddlejobs.kubeflow.org.yaml
    cluster:
    - apiGroups:
      - scheduling.k8s.io
      resources:
      - priorityclasses
      verbs:
      - get
      - list
      - watch
    namespace:
    - apiGroups:
      - ''
      resources:
      - events
      verbs:
      - create
    - apiGroups:
      - ''
      resources:
      - pods
      verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
    - apiGroups:
      - ''
      resources:
      - services
      verbs:
      - create
      - delete
      - get
      - list
      - watch
    - apiGroups:
      - autoscaling
      resources:
      - horizontalpodautoscalers
      verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
    - apiGroups:
      - farshore.dev
      resources:
      - modelclaims
      verbs:
      - create
      - get
      - list
      - patch
      - watch
    - apiGroups:
      - kubeflow.org
      resources:
      - jaxjobs
      - mxjobs
      - paddlejobs
      - pytorchjobs
      - tfjobs
      - xgboostjobs
      verbs:
      - delete
      - get
      - list
      - patch
      - watch
    - apiGroups:
      - kubeflow.org
      resources:
      - jaxjobs/finalizers
      - mxjobs/finalizers
      - paddlejobs/finalizers
      - pytorchjobs/finalizers
      - tfjobs/finalizers
      - xgboostjobs/finalizers
      verbs:
      - update
    - apiGroups:
      - kubeflow.org
      resources:
      - jaxjobs/status
      - mxjobs/status
      - paddlejobs/status
      - pytorchjobs/status
      - tfjobs/status
      - xgboostjobs/status
      verbs:
      - patch
    - apiGroups:
      - scheduling.volcano.sh
      resources:
      - podgroups
      verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
    - apiGroups:
      - scheduling.x-k8s.io
      resources:
      - podgroups
      verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
    view:
    - apiGroups:
      - kubeflow.org
      resources:
      - jaxjobs
      - jaxjobs/status
      - mxjobs
      - mxjobs/status
      - paddlejobs
      - paddlejobs/status
      - pytorchjobs
      - pytorchjobs/status
      - tfjobs
      - tfjobs/status
      - xgboostjobs
      - xgboostjobs/status
      verbs:
      - get
      - list
      - watch
    edit:
    - apiGroups:
      - kubeflow.org
      resources:
      - jaxjobs
      - mxjobs
      - paddlejobs
      - pytorchjobs
      - tfjobs
      - xgboostjobs
      verbs:
      - create
      - delete
      - deletecollection
      - get
      - list
      - patch
      - update
      - watch
    - apiGroups:
      - kubeflow.org
      resources:
      - jaxjobs/scale
      - paddlejobs/scale
      - pytorchjobs/scale
      verbs:
      - get
      - patch
      - update
    - apiGroups:
      - kubeflow.org
      resources:
      - jaxjobs/status
      - mxjobs/status
      - paddlejobs/status
      - pytorchjobs/status
      - tfjobs/status
      - xgboostjobs/status
      verbs:
      - get
      - list
      - watch
    admin:
    - apiGroups:
      - kubeflow.org
      resources:
      - jaxjobs
      - mxjobs
      - paddlejobs
      - pytorchjobs
      - tfjobs
      - xgboostjobs
      verbs:
      - create
      - delete
      - deletecollection
      - get
      - list
      - patch
      - update
      - watch
    - apiGroups:
      - kubeflow.org
      resources:
      - jaxjobs/scale
      - paddlejobs/scale
      - pytorchjobs/scale
      verbs:
      - get
      - patch
      - update
    - apiGroups:
      - kubeflow.org
      resources:
      - jaxjobs/status
      - mxjobs/status
      - paddlejobs/status
      - pytorchjobs/status
      - tfjobs/status
      - xgboostjobs/status
      verbs:
      - get
      - list
      - patch
      - update
      - watch
    legacyCrds: []
    options:
      mpiJobs:
        crds:
        - crds/mpijobs.kubeflow.org.yaml
        cluster: []
        namespace:
        - apiGroups:
          - ''
          resources:
          - configmaps
          verbs:
          - create
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - ''
          resources:
          - pods/exec
          verbs:
          - create
        - apiGroups:
          - ''
          resources:
          - secrets
          verbs:
          - create
          - get
        - apiGroups:
          - ''
          resources:
          - serviceaccounts
          verbs:
          - create
          - get
          - list
          - watch
        - apiGroups:
          - kubeflow.org
          resources:
          - mpijobs
          verbs:
          - delete
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - kubeflow.org
          resources:
          - mpijobs/finalizers
          verbs:
          - update
        - apiGroups:
          - kubeflow.org
          resources:
          - mpijobs/status
          verbs:
          - patch
        - apiGroups:
          - rbac.authorization.k8s.io
          resources:
          - rolebindings
          - roles
          verbs:
          - create
          - get
          - list
          - patch
          - watch
        view:
        - apiGroups:
          - kubeflow.org
          resources:
          - mpijobs
          - mpijobs/status
          verbs:
          - get
          - list
          - watch
        edit:
        - apiGroups:
          - kubeflow.org
          resources:
          - mpijobs
          verbs:
          - create
          - delete
          - deletecollection
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - kubeflow.org
          resources:
          - mpijobs/status
          verbs:
          - get
          - list
          - watch
        admin:
        - apiGroups:
          - kubeflow.org
          resources:
          - mpijobs
          verbs:
          - create
          - delete
          - deletecollection
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - kubeflow.org
          resources:
          - mpijobs/status
          verbs:
          - get
          - list
          - patch
          - update
          - watch
        otherwise:
        - --disable-scheme=mpijob
      trainJobs:
        crds:
        - crds/trainjobs.trainer.kubeflow.org.yaml
        - crds/trainingruntimes.trainer.kubeflow.org.yaml
        - crds/clustertrainingruntimes.trainer.kubeflow.org.yaml
        cluster:
        - apiGroups:
          - trainer.kubeflow.org
          resources:
          - clustertrainingruntimes
          verbs:
          - get
          - list
          - watch
        namespace:
        - apiGroups:
          - ''
          resources:
          - configmaps
          verbs:
          - create
          - get
          - list
          - watch
        - apiGroups:
          - ''
          resources:
          - persistentvolumeclaims
          - secrets
          verbs:
          - create
          - get
        - apiGroups:
          - trainer.kubeflow.org
          resources:
          - trainingruntimes
          verbs:
          - get
          - list
          - watch
        - apiGroups:
          - trainer.kubeflow.org
          resources:
          - trainjobs
          verbs:
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - trainer.kubeflow.org
          resources:
          - trainjobs/finalizers
          verbs:
          - update
        - apiGroups:
          - trainer.kubeflow.org
          resources:
          - trainjobs/status
          verbs:
          - patch
        view:
        - apiGroups:
          - trainer.kubeflow.org
          resources:
          - clustertrainingruntimes
          - clustertrainingruntimes/status
          - trainingruntimes
          - trainingruntimes/status
          - trainjobs
          - trainjobs/status
          verbs:
          - get
          - list
          - watch
        edit:
        - apiGroups:
          - trainer.kubeflow.org
          resources:
          - clustertrainingruntimes
          - trainingruntimes
          - trainjobs
          verbs:
          - create
          - delete
          - deletecollection
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - trainer.kubeflow.org
          resources:
          - clustertrainingruntimes/status
          - trainingruntimes/status
          - trainjobs/status
          verbs:
          - get
          - list
          - watch
        admin:
        - apiGroups:
          - trainer.kubeflow.org
          resources:
          - clustertrainingruntimes
          - trainingruntimes
          - trainjobs
          verbs:
          - create
          - delete
          - deletecollection
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - trainer.kubeflow.org
          resources:
          - clustertrainingruntimes/status
          - trainingruntimes/status
          - trainjobs/status
          verbs:
          - get
          - list
          - patch
          - update
          - watch
        otherwise:
        - --disable-scheme=trainjob
  federation:
    crds:
    - crds/federatedlearnings.federation-ai.open-cluster-management.io.yaml
    cluster:
    - apiGroups:
      - ''
      resources:
      - nodes
      verbs:
      - get
      - list
      - watch
    - apiGroups:
      - ''
      resources:
      - persistentvolumes
      verbs:
      - create
    - apiGroups:
      - cluster.open-cluster-management.io
      resources:
      - managedclusters
      verbs:
      - get
      - list
      - watch
    - apiGroups:
      - cluster.open-cluster-management.io
      resources:
      - managedclustersets/bind
      verbs:
      - create
    - apiGroups:
      - work.open-cluster-management.io
      resources:
      - manifestworkreplicasets
      verbs:
      - get
      - list
      - watch
    - apiGroups:
      - work.open-cluster-management.io
      resources:
      - manifestworks
      verbs:
      - create
      - delete
      - execute-as
      - get
      - list
      - patch
      - watch
    namespace:
    - apiGroups:
      - ''
      resources:
      - configmaps
      - persistentvolumeclaims
      - secrets
      - services
      verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
    - apiGroups:
      - ''
      resources:
      - events
      verbs:
      - create
    - apiGroups:
      - ''
      resources:
      - pods
      verbs:
      - get
      - list
      - watch
    - apiGroups:
      - ''
      resources:
      - pods/log
      verbs:
      - get
    - apiGroups:
      - apps
      resources:
      - deployments
      verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
    - apiGroups:
      - batch
      resources:
      - jobs
      verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
    - apiGroups:
      - cluster.open-cluster-management.io
      resources:
      - managedclustersetbindings
      verbs:
      - create
      - get
      - list
      - watch
    - apiGroups:
      - cluster.open-cluster-management.io
      resources:
      - placementdecisions
      verbs:
      - get
      - list
      - watch
    - apiGroups:
      - cluster.open-cluster-management.io
      resources:
      - placements
      verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
    - apiGroups:
      - farshore.dev
      resources:
      - modelclaims
      verbs:
      - create
      - get
      - list
      - patch
      - watch
    - apiGroups:
      - federation-ai.open-cluster-management.io
      resources:
      - federatedlearnings
      verbs:
      - get
      - list
      - patch
      - watch
    - apiGroups:
      - federation-ai.open-cluster-management.io
      resources:
      - federatedlearnings/finalizers
      verbs:
      - update
    - apiGroups:
      - federation-ai.open-cluster-management.io
      resources:
      - federatedlearnings/status
      verbs:
      - patch
    - apiGroups:
      - work.open-cluster-management.io
      resources:
      - manifestworkreplicasets
      verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
    view:
    - apiGroups:
      - federation-ai.open-cluster-management.io
      resources:
      - federatedlearnings
      - federatedlearnings/status
      verbs:
      - get
      - list
      - watch
    edit:
    - apiGroups:
      - federation-ai.open-cluster-management.io
      resources:
      - federatedlearnings
      verbs:
      - create
      - delete
      - deletecollection
      - get
      - list
      - patch
      - update
      - watch
    - apiGroups:
      - federation-ai.open-cluster-management.io
      resources:
      - federatedlearnings/status
      verbs:
      - get
      - list
      - watch
    admin:
    - apiGroups:
      - federation-ai.open-cluster-management.io
      resources:
      - federatedlearnings
      verbs:
      - create
      - delete
      - deletecollection
      - get
      - list
      - patch
      - update
      - watch
    - apiGroups:
      - federation-ai.open-cluster-management.io
      resources:
      - federatedlearnings/status
      verbs:
      - get
      - list
      - patch
      - update
      - watch
    legacyCrds: []
    options: {}
  platform:
    crds:
    - crds/kfdefs.kfdef.apps.kubeflow.org.yaml
    cluster:
    - apiGroups:
      - storage.k8s.io
      resources:
      - storageclasses
      verbs:
      - get
    namespace:
    - apiGroups:
      - ''
      resources:
      - events
      verbs:
      - create
    - apiGroups:
      - ''
      resources:
      - secrets
      verbs:
      - create
      - delete
      - get
      - list
      - watch
    - apiGroups:
      - ''
      resources:
      - serviceaccounts
      verbs:
      - impersonate
    - apiGroups:
      - kfdef.apps.kubeflow.org
      resources:
      - kfdefs
      verbs:
      - get
      - list
      - patch
      - watch
    - apiGroups:
      - kfdef.apps.kubeflow.org
      resources:
      - kfdefs/finalizers
      verbs:
      - update
    - apiGroups:
      - kfdef.apps.kubeflow.org
      resources:
      - kfdefs/status
      verbs:
      - patch
    view:
    - apiGroups:
      - kfdef.apps.kubeflow.org
      resources:
      - kfdefs
      - kfdefs/status
      verbs:
      - get
      - list
      - watch
    edit:
    - apiGroups:
      - kfdef.apps.kubeflow.org
      resources:
      - kfdefs
      - kfdefs/status
      verbs:
      - get
      - list
      - watch
    admin:
    - apiGroups:
      - kfdef.apps.kubeflow.org
      resources:
      - kfdefs
      verbs:
      - create
      - delete
      - deletecollection
      - get
      - list
      - patch
      - update
      - watch
    - apiGroups:
      - kfdef.apps.kubeflow.org
      resources:
      - kfdefs/status
      verbs:
      - get
      - list
      - patch
      - update
      - watch
    legacyCrds: []
    options:
      kfdefsAsOperator:
        crds: []
        cluster: []
        namespace:
        - apiGroups:
          - '*'
          resources:
          - '*'
          verbs:
          - bind
          - create
          - delete
          - escalate
          - get
          - list
          - patch
          - watch
        view: []
        edit: []
        admin: []
        otherwise:
        - --default-service-account=default
  machines:
    crds:
    - crds/machines.machine.openshift.io.yaml
    - crds/machinesets.machine.openshift.io.yaml
    - crds/machinehealthchecks.machine.openshift.io.yaml
    cluster:
    - apiGroups:
      - ''
      resources:
      - nodes
      verbs:
      - delete
      - get
      - list
      - patch
      - watch
    - apiGroups:
      - ''
      resources:
      - pods
      verbs:
      - list
    - apiGroups:
      - ''
      resources:
      - pods/eviction
      verbs:
      - create
    - apiGroups:
      - admissionregistration.k8s.io
      resources:
      - mutatingwebhookconfigurations
      - validatingwebhookconfigurations
      verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
    - apiGroups:
      - config.openshift.io
      resources:
      - apiservers
      - featuregates
      - infrastructures
      - proxies
      verbs:
      - get
      - list
      - watch
    - apiGroups:
      - config.openshift.io
      resources:
      - clusteroperators
      verbs:
      - create
      - get
      - list
      - watch
    - apiGroups:
      - config.openshift.io
      resources:
      - clusteroperators/status
      verbs:
      - patch
    namespace:
    - apiGroups:
      - ''
      resources:
      - configmaps
      - pods
      verbs:
      - get
      - list
      - watch
    - apiGroups:
      - ''
      resources:
      - events
      verbs:
      - create
    - apiGroups:
      - apps
      resources:
      - daemonsets
      - deployments
      verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
    - apiGroups:
      - infrastructure.cluster.x-k8s.io
      resources:
      - metal3remediations
      verbs:
      - create
      - delete
      - list
    - apiGroups:
      - infrastructure.cluster.x-k8s.io
      resources:
      - metal3remediationtemplates
      verbs:
      - get
    - apiGroups:
      - machine.openshift.io
      resources:
      - machinehealthchecks
      - machinesets
      verbs:
      - get
      - list
      - patch
      - watch
    - apiGroups:
      - machine.openshift.io
      resources:
      - machinehealthchecks/finalizers
      - machines/finalizers
      - machinesets/finalizers
      verbs:
      - update
    - apiGroups:
      - machine.openshift.io
      resources:
      - machinehealthchecks/status
      - machines/status
      - machinesets/status
      verbs:
      - patch
    - apiGroups:
      - machine.openshift.io
      resources:
      - machines
      verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
    view:
    - apiGroups:
      - machine.openshift.io
      resources:
      - machinehealthchecks
      - machinehealthchecks/status
      - machines
      - machines/status
      - machinesets
      - machinesets/status
      verbs:
      - get
      - list
      - watch
    edit:
    - apiGroups:
      - machine.openshift.io
      resources:
      - machinehealthchecks
      - machinehealthchecks/status
      - machines
      - machines/status
      - machinesets
      - machinesets/status
      verbs:
      - get
      - list
      - watch
    admin:
    - apiGroups:
      - machine.openshift.io
      resources:
      - machinehealthchecks
      - machines
      - machinesets
      verbs:
      - create
      - delete
      - deletecollection
      - get
      - list
      - patch
      - update
      - watch
    - apiGroups:
      - machine.openshift.io
      resources:
      - machinehealthchecks/status
      - machines/status
      - machinesets/status
      verbs:
      - get
      - list
      - patch
      - update
      - watch
    - apiGroups:
      - machine.openshift.io
      resources:
      - machinesets/scale
      verbs:
      - get
      - patch
      - update
    legacyCrds: []
    options: {}
