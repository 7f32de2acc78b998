# Two ranks pre-train the CNN of examples/pytorch on scikit-learn's digits, which other people
# wrote than those of the devices. What the master saves becomes version 1 of the Model `digits`.
apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata:
  name: pretrain
  annotations:
    farshore.dev/publish: digits
spec:
  pytorchReplicaSpecs:
    Master: &rank
      replicas: 1
      template:
        spec:
          containers:
            - name: pytorch
              image: localhost/pytorch:venv
              command: [python, /code/pretrain.py]
              env: [{name: OMP_NUM_THREADS, value: "1"}]
              volumeMounts: [{name: code, mountPath: /code}]
          volumes: [{name: code, configMap: {name: pretrain}}]
    Worker: *rank
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: pretrain
data:
  pretrain.py: |
    import json, os, pathlib
    import torch
    from safetensors.torch import save_file
    from sklearn.datasets import load_digits
    from torch import distributed, nn
    from torch.nn import functional

    distributed.init_process_group("gloo")
    rank, ranks = distributed.get_rank(), distributed.get_world_size()
    torch.manual_seed(0)
    net = nn.Sequential(
        *(nn.Conv2d(1, 16, 5), nn.BatchNorm2d(16), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(16, 32, 5), nn.BatchNorm2d(32), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Flatten(), nn.Linear(32 * 4 * 4, 10)),
    )
    shared = nn.parallel.DistributedDataParallel(net)

    digits = load_digits()
    images = torch.tensor(digits.images[:1792] / 16, dtype=torch.float32)[:, None]
    images = functional.pad(functional.interpolate(images, 20, mode="bilinear"), [4] * 4)
    images, labels = images[rank::ranks], torch.tensor(digits.target[:1792])[rank::ranks]
    optimizer = torch.optim.SGD(net.parameters(), lr=0.05)
    for epoch in range(1, 4):
        for batch in torch.randperm(len(labels)).split(32):
            loss = functional.cross_entropy(shared(images[batch]), labels[batch])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        print(f"epoch {epoch}: loss {loss.item():.3f}", flush=True)

    if rank == 0:
        output = pathlib.Path(os.environ["FARSHORE_MODEL_OUTPUT"])
        save_file(net.state_dict(), output)
        output.with_name("metrics.json").write_text(json.dumps({"trainLoss": loss.item()}))
    distributed.destroy_process_group()
