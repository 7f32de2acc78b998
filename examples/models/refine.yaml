# The devices refine version 1 on their own digits. The job waits until that version exists.
apiVersion: propeller.propeller.absmach.eu/v1
kind: FederatedJob
metadata:
  name: refine
spec:
  experimentId: refine
  modelRef: model/digits@1
  publish: digits
  participants: [{propletId: agent-1}, {propletId: agent-2}, {propletId: agent-3}]
  rounds: {total: 4}
  hyperparams: {lr: 0.05, batch_size: 32}
