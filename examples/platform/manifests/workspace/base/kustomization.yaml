resources:
  - account.yaml
configMapGenerator:
  - name: workspace
    envs: [params.env]
generatorOptions:
  disableNameSuffixHash: true
