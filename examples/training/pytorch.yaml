# Two ranks train one network on scikit-learn's digits, each on its half of the images.
#
#   python3 -m venv torch-venv && torch-venv/bin/pip install torch scikit-learn
#   farshore up --venv pytorch=torch-venv
#   farshore run examples/training/pytorch.yaml
#
# If a rank dies, both are replaced and go on from the last checkpoint. `torchrun` can take the
# place of `python`. On a cluster of several nodes, put the checkpoint on a shared volume.
apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata:
  name: digits
spec:
  runPolicy:
    restartScope: Group
    successPolicy: AllWorkers
    backoffLimit: 3
  pytorchReplicaSpecs:
    Master: &rank
      replicas: 1
      template:
        spec:
          terminationGracePeriodSeconds: 2
          containers:
            - name: pytorch
              image: localhost/pytorch:venv
              command: [python, /code/train.py]
              env:
                - {name: EPOCHS, value: "10"}
                - {name: OMP_NUM_THREADS, value: "1"}
              volumeMounts:
                - {name: code, mountPath: /code}
                - {name: checkpoints, mountPath: /checkpoints}
          volumes:
            - name: code
              configMap: {name: digits-pytorch}
            - name: checkpoints
              hostPath: {path: /var/lib/digits, type: DirectoryOrCreate}
    Worker: *rank
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: digits-pytorch
data:
  train.py: |
    import hashlib
    import os
    from pathlib import Path

    import torch
    import torch.distributed as dist
    from sklearn.datasets import load_digits
    from sklearn.model_selection import train_test_split
    from torch import nn

    CHECKPOINT = Path("/checkpoints/digits.pt")

    dist.init_process_group("gloo")
    rank, ranks = dist.get_rank(), dist.get_world_size()

    images, labels = load_digits(return_X_y=True)
    split = train_test_split(images.astype("float32") / 16, labels, train_size=1440, random_state=0)
    x, x_test, y, y_test = map(torch.tensor, split)
    share = len(x) // ranks
    x, y = x[rank::ranks][:share], y[rank::ranks][:share]

    network = nn.Sequential(nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 10))
    optimizer = torch.optim.Adam(network.parameters(), lr=0.01)
    done = 0
    if CHECKPOINT.exists():
        done, weights, moments = torch.load(CHECKPOINT)
        network.load_state_dict(weights)
        optimizer.load_state_dict(moments)
        print(f"resuming after epoch {done}")
    model = nn.parallel.DistributedDataParallel(network)

    for epoch in range(done + 1, int(os.environ["EPOCHS"]) + 1):
        for batch in torch.randperm(share).split(48):
            optimizer.zero_grad()
            loss = nn.functional.cross_entropy(model(x[batch]), y[batch])
            loss.backward()
            optimizer.step()
        if rank == 0:
            # Renamed into place, so that a kill never leaves half a file.
            draft = CHECKPOINT.with_suffix(".draft")
            torch.save((epoch, network.state_dict(), optimizer.state_dict()), draft)
            draft.replace(CHECKPOINT)
            print(f"epoch {epoch}: loss {loss.item():.3f}")

    weights = nn.utils.parameters_to_vector(network.parameters()).detach().numpy()
    digest = hashlib.sha256(weights.tobytes()).hexdigest()[:16]
    accuracy = (network(x_test).argmax(1) == y_test).float().mean()
    print(f"rank {rank} of {ranks}: accuracy {accuracy:.3f}, weights {digest}")
    dist.barrier()
    if rank == 0:
        CHECKPOINT.unlink()  # The next job starts afresh.
    dist.destroy_process_group()
