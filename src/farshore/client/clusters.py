"""Chooses the cluster that the user means."""

import os
from dataclasses import replace
from pathlib import Path

from farshore.kube.config import RestConfig, find_config
from farshore.local.state import cluster_folder


def choose_cluster(
    namespace: str | None, kubeconfig: Path | None, context: str, *, prefer_local: bool = True
) -> RestConfig:
    """Prefer KUBECONFIG if it is set, then the local cluster, then kubectl's default."""
    local = cluster_folder() / "kubeconfig"
    named = kubeconfig or context or os.environ.get("KUBECONFIG")
    if prefer_local and not named and local.exists():
        kubeconfig = local
    rest_config = find_config(kubeconfig, context)
    return replace(rest_config, namespace=namespace or rest_config.namespace)
