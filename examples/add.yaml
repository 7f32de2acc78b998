apiVersion: propeller.propeller.absmach.eu/v1
kind: Task
metadata:
  name: add
spec:
  name: Add two numbers
  file: add.wasm  # `farshore run` reads the file. For kubectl, put its base64 here.
  functionName: add
  inputs: [10, 32]
