# Five devices train one digit classifier, though each has seen only two of the ten digits.
apiVersion: propeller.propeller.absmach.eu/v1
kind: FederatedJob
metadata:
  name: digits
spec:
  experimentId: digits
  modelRef: digits-blank.safetensors
  taskWasmImage: digits.wasm
  participantSelector:
    matchCapabilities: [wasm]
  rounds:
    total: 20
  timeoutSeconds: 60
  evaluate: true
  hyperparams: {lr: 0.5, epochs: 1, batch_size: 32}
  aggregator:
    algorithm: fedavgm
    config: {momentum: 0.9}
