"""Chooses the cluster that the user means."""

import os
from dataclasses import replace
from pathlib import Path

from farshore.kube.config import RestConfig, find_config
from farshore.local.state import cluster_folder


def choose_kubeconfig(kubeconfig: Path | None, context: str) -> Path | None:
    """Prefer KUBECONFIG if it is set, then the local cluster. None leaves the choice to kubectl."""
    local = cluster_folder() / "kubeconfig"
    is_named = kubeconfig or context or os.environ.get("KUBECONFIG")
    return local if not is_named and local.exists() else kubeconfig


def choose_cluster(
    namespace: str | None, kubeconfig: Path | None, context: str, *, prefer_local: bool = True
) -> RestConfig:
    kubeconfig = choose_kubeconfig(kubeconfig, context) if prefer_local else kubeconfig
    rest_config = find_config(kubeconfig, context)
    return replace(rest_config, namespace=namespace or rest_config.namespace)
