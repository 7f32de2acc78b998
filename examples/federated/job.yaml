# With no taskWasmImage, each agent calls the function that it was started with (--trainer).
apiVersion: propeller.propeller.absmach.eu/v1
kind: FederatedJob
metadata:
  name: digits
spec:
  experimentId: digits
  modelRef: none  # Not a file or reference, so the trainer starts from its own weights.
  participantSelector: {}  # Every running Proplet of the namespace.
  rounds:
    total: 20
  timeoutSeconds: 120
  hyperparams: {lr: 0.5}
  aggregator:
    algorithm: fedavgm
    config: {momentum: 0.9}
