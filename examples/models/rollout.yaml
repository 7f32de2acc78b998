# Each new version goes to one device first. The others get it only if that device finds it no
# less accurate than the version before.
apiVersion: farshore.dev/v1alpha1
kind: ModelRollout
metadata:
  name: fleet
spec:
  model: digits
  selector: {}
  steps:
    - share: 1
      gate: {metric: accuracy}
