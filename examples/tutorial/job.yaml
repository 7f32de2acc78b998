apiVersion: propeller.propeller.absmach.eu/v1
kind: FederatedJob
metadata:
  name: cnn
spec:
  experimentId: cnn
  app: ../pytorch/trainer.py
  modelRef: ../pytorch/initial.safetensors
  participantSelector: {}
  rounds: {total: 4}
  hyperparams: {lr: 0.05, batch_size: 32}
