"""A CNN with BatchNorm for MNIST digits. Each agent trains it on its own share of the images."""

import torch
from torch import nn

import farshore

torch.set_num_threads(1)  # The local agents share this machine's cores.


def network():
    return nn.Sequential(
        *(nn.Conv2d(1, 16, 5), nn.BatchNorm2d(16), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(16, 32, 5), nn.BatchNorm2d(32), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Flatten(), nn.Linear(32 * 4 * 4, 10)),
    )


def train(weights, config):
    images, labels = torch.load(f"{config['data']}/train.pt")
    net = network()
    farshore.load_state_dict(net, weights)
    optimizer = torch.optim.SGD(net.parameters(), lr=config["lr"])
    torch.manual_seed(config["round"] + 1000 * config.get("repeat", 0))
    total = 0.0
    for batch in torch.randperm(len(labels)).split(config["batch_size"]):
        loss = nn.functional.cross_entropy(net(images[batch]), labels[batch])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        total += loss.item() * len(batch)
    return net.state_dict(), len(labels), {"loss": total / len(labels)}


@torch.no_grad()
def evaluate(weights, config):
    images, labels = torch.load(f"{config['data']}/test.pt")
    net = network().eval()
    farshore.load_state_dict(net, weights)
    scores = net(images)
    return len(labels), {
        "loss": nn.functional.cross_entropy(scores, labels),
        "accuracy": (scores.argmax(1) == labels).float().mean(),
        "top3": (scores.topk(3).indices == labels[:, None]).any(1).float().mean(),
    }
