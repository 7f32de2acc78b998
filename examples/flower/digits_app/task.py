"""The network and its data: scikit-learn's copy of the digits by Alpaydin and Kaynak."""

import torch
from sklearn.datasets import load_digits
from torch import nn


def network():
    return nn.Sequential(nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 10))


def partition(node_config):
    """Return this node's images and labels for training, and those that it holds out."""
    share = slice(node_config["partition-id"], None, node_config["num-partitions"])
    images, labels = (torch.tensor(each[share]) for each in load_digits(return_X_y=True))
    images, cut = images.float() / 16, len(labels) * 4 // 5
    return (images[:cut], labels[:cut]), (images[cut:], labels[cut:])
