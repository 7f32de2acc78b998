"""What a user of the Kubeflow SDK does, given a kubeconfig, a namespace and an image."""

import sys

from kubeflow.training import TrainingClient

kubeconfig, namespace, image = sys.argv[1:]


def train():
    import torch
    import torch.distributed as dist

    dist.init_process_group("gloo")
    total = torch.tensor([dist.get_rank() + 1])
    dist.all_reduce(total)
    print(f"the ranks add up to {total.item()}")
    dist.destroy_process_group()


client = TrainingClient(config_file=kubeconfig, namespace=namespace)
client.create_job(name="sdk", train_func=train, base_image=image, num_workers=2)
client.wait_for_job_conditions("sdk", polling_interval=1, wait_timeout=400)
print("succeeded:", client.is_job_succeeded("sdk"))
print("pods:", sorted(client.get_job_pod_names("sdk")))
logs, events = client.get_job_logs("sdk", verbose=True)
print("logs:", logs)
print("events:", events)
print("before:", [job.metadata.name for job in client.list_jobs()])
client.delete_job("sdk")
print("after:", client.list_jobs())
