# Three rounds of Flower at two sites, on the local node. docs/federation.md has the steps before.
apiVersion: federation-ai.open-cluster-management.io/v1alpha1
kind: FederatedLearning
metadata:
  name: line
spec:
  framework: flower
  flower:
    mode: Dedicated
  server:
    image: localhost/flower:venv
    rounds: 3
    minAvailableClients: 2
    listeners:
      - {type: NodePort, port: 30092}
    storage: {type: PersistentVolumeClaim, name: models, size: 1Gi, path: /models/line.npz}
    pod:
      imagePullPolicy: Never
      volumes:
        - {name: app, configMap: {name: line-app}}
      volumeMounts:
        - {name: app, mountPath: /app}
  client:
    image: localhost/flower:venv
    via: Direct
    placement:
      predicates:
        - requiredClusterSelector:
            claimSelector:
              matchExpressions:
                - {key: points, operator: Exists}
    pod:
      imagePullPolicy: Never
      volumes:
        - {name: points, configMap: {name: points}}
      volumeMounts:
        - {name: points, mountPath: /data}
