# How many primes are there below ten million? One step cuts the range, three count a slice each,
# and the last adds up what they found.
apiVersion: propeller.propeller.absmach.eu/v1
kind: PropellerJob
metadata:
  name: primes
spec:
  name: Count the primes below ten million
  tasks:
    - name: split
      file: primes.wasm
      functionName: split
      inputs: [10000000, 3]
    - name: count-low
      file: primes.wasm
      functionName: count
      dependsOn: [split]
      inputs: [0, $(tasks.split.results), 10000000]
    - name: count-middle
      file: primes.wasm
      functionName: count
      dependsOn: [split]
      inputs: [1, $(tasks.split.results), 10000000]
    - name: count-high
      file: primes.wasm
      functionName: count
      dependsOn: [split]
      inputs: [2, $(tasks.split.results), 10000000]
    - name: total
      file: primes.wasm
      functionName: sum
      dependsOn: [count-low, count-middle, count-high]
      inputs:
        - $(tasks.count-low.results)
        - $(tasks.count-middle.results)
        - $(tasks.count-high.results)
