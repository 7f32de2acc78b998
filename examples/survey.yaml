# The task `south` waits until a Proplet has the label site=south. docs/cli.md walks through it.
apiVersion: propeller.propeller.absmach.eu/v1
kind: PropellerJob
metadata:
  name: survey
spec:
  name: Add up two sites' counts
  tasks:
    - name: north
      file: add.wasm
      functionName: add
      inputs: [10, 2]
    - name: south
      file: add.wasm
      functionName: add
      inputs: [20, 10]
      propletSelector: {matchLabels: {site: south}}
    - name: total
      file: add.wasm
      functionName: add
      inputs: [$(tasks.north.results), $(tasks.south.results)]
      dependsOn: [north, south]
