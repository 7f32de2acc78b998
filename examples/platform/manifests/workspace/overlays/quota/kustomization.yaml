resources:
  - ../../base
  - quota.yaml
