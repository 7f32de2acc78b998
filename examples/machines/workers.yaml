# Two more nodes for a cluster from `farshore up --machines`, which are replaced if they die.
apiVersion: machine.openshift.io/v1beta1
kind: MachineSet
metadata:
  name: workers
spec:
  replicas: 2
  selector:
    matchLabels:
      machine.openshift.io/cluster-api-machineset: workers
  template:
    metadata:
      labels:
        machine.openshift.io/cluster-api-cluster: local
        machine.openshift.io/cluster-api-machineset: workers
    spec:
      metadata:
        labels:
          node-role.kubernetes.io/worker: ""
      nodeDrainTimeout: 5m
      providerSpec:
        value:
          kind: LocalMachineProviderConfig
---
apiVersion: machine.openshift.io/v1beta1
kind: MachineHealthCheck
metadata:
  name: workers
spec:
  selector:
    matchLabels:
      machine.openshift.io/cluster-api-machineset: workers
  maxUnhealthy: 1
  unhealthyConditions:
    - {type: Ready, status: Unknown, timeout: 30s}
    - {type: Ready, status: "False", timeout: 2m}
