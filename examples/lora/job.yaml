apiVersion: propeller.propeller.absmach.eu/v1
kind: FederatedJob
metadata:
  name: lora
spec:
  experimentId: lora
  modelRef: initial.safetensors  # prepare.py writes it.
  participants: [{propletId: agent-1}, {propletId: agent-2}]
  rounds:
    total: 4
  hyperparams: {lr: 0.003, steps: 8, batch_size: 4}
