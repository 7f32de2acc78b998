"""What a user of the Kubeflow Trainer SDK does, given a kubeconfig and a namespace."""

import sys

from kubeflow.trainer import CustomTrainer, KubernetesBackendConfig, TrainerClient

kubeconfig, namespace = sys.argv[1:]


def train():
    import os
    import socket
    import time

    import torch
    import torch.distributed as dist

    dist.init_process_group("gloo")
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(1, 1, bias=False))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.25)
    target = 10.0 * (dist.get_rank() + 1)
    for _ in range(30):
        optimizer.zero_grad()
        ((model(torch.ones(1)) - target) ** 2).backward()
        optimizer.step()
    print(f"{socket.gethostname()} has the weight {model.module.weight.item():.3f}", flush=True)
    dist.destroy_process_group()
    # The job runs on until its user has seen it running.
    while os.environ["PET_NODE_RANK"] == "0":
        try:
            socket.gethostbyname("seen-running")
            break
        except OSError:
            time.sleep(0.2)


config = KubernetesBackendConfig(config_file=kubeconfig, namespace=namespace)
client = TrainerClient(backend_config=config)
print("runtimes:", sorted(each.name for each in client.list_runtimes()))
name = client.train(trainer=CustomTrainer(func=train, num_nodes=2))
print("name:", name)
print("first:", client.wait_for_job_status(name, {"Running"}, polling_interval=1).status)
seen = {"metadata": {"name": "seen-running"}, "spec": {"ports": [{"port": 1}]}}
client.backend.core_api.create_namespaced_service(namespace, seen)
for step in "node-0", "node-1":
    lines = client.get_job_logs(name, step=step, follow=True)
    print(f"{step}:", *(line for line in lines if "has the weight" in line))
print("then:", client.wait_for_job_status(name, polling_interval=1).status)
print("before:", [job.name for job in client.list_jobs()])
client.delete_job(name)
print("after:", client.list_jobs())
