apiVersion: propeller.propeller.absmach.eu/v1
kind: FederatedJob
metadata:
  name: mnist
spec:
  experimentId: mnist
  modelRef: initial.safetensors  # prepare.py writes it.
  participants: [{propletId: agent-1}, {propletId: agent-2}, {propletId: agent-3}]
  rounds:
    total: 12
  hyperparams: {lr: 0.05, batch_size: 32}
  aggregator:
    algorithm: fedavg
