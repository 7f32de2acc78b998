apiVersion: v1
kind: ResourceQuota
metadata:
  name: workspace
spec:
  hard:
    pods: "50"
