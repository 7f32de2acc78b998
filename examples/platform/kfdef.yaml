# docs/platform.md shows how to serve manifests/ at this address.
apiVersion: kfdef.apps.kubeflow.org/v1
kind: KfDef
metadata:
  name: workspace
spec:
  repos:
    - name: manifests
      uri: http://127.0.0.1:8000/manifests.tar.gz
  applications:
    - name: workspace
      kustomizeConfig:
        repoRef: {name: manifests, path: workspace}
        overlays: [quota]
        parameters:
          - {name: owner, value: vision-team}
