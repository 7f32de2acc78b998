# Three ranks grow one forest on scikit-learn's digits, each holding a third of the images.
#
#   python3 -m venv xgboost-venv && xgboost-venv/bin/pip install xgboost-cpu scikit-learn
#   farshore up --venv xgboost=xgboost-venv
#   farshore run examples/training/xgboost.yaml
apiVersion: kubeflow.org/v1
kind: XGBoostJob
metadata:
  name: forest
spec:
  runPolicy:
    successPolicy: AllWorkers
  xgbReplicaSpecs:
    Master:
      replicas: 1
      template: &pod
        spec:
          containers:
            - name: xgboost
              image: localhost/xgboost:venv
              command: [python, /code/train.py]
              volumeMounts:
                - {name: code, mountPath: /code}
          volumes:
            - name: code
              configMap: {name: digits-xgboost}
    Worker:
      replicas: 2
      template: *pod
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: digits-xgboost
data:
  train.py: |
    import hashlib
    import os
    import socket

    import xgboost
    from sklearn.datasets import load_digits
    from sklearn.model_selection import train_test_split
    from xgboost.collective import CommunicatorContext
    from xgboost.tracker import RabitTracker

    rank, ranks = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
    master, port = os.environ["MASTER_ADDR"], int(os.environ["MASTER_PORT"])
    # On the master, this is the pod's own host name, which resolves before its Service does.
    address = socket.gethostbyname(master)

    # XGBoost reads none of these variables. With no tracker, each rank would train alone.
    if rank == 0:
        tracker = RabitTracker(n_workers=ranks, host_ip=address, port=port, sortby="task")
        tracker.start()

    x, x_test, y, y_test = train_test_split(*load_digits(return_X_y=True), random_state=0)
    meeting = {"dmlc_tracker_uri": address, "dmlc_tracker_port": port, "dmlc_task_id": str(rank)}
    with CommunicatorContext(**meeting, dmlc_retry=8):
        own = xgboost.DMatrix(x[rank::ranks], y[rank::ranks], nthread=1)
        settings = {"objective": "multi:softmax", "num_class": 10, "max_depth": 4, "nthread": 1}
        forest = xgboost.train(settings, own, 15, evals=[(own, "train")])
        accuracy = (forest.predict(xgboost.DMatrix(x_test)) == y_test).mean()

    digest = hashlib.sha256(forest.save_raw()).hexdigest()[:16]
    print(f"rank {rank} of {ranks}: accuracy {accuracy:.3f}, weights {digest}")
    if rank == 0:
        tracker.wait_for()
