"""Kubeconfigs for the users of a private certificate authority."""

import base64
from collections.abc import Sequence
from pathlib import Path

import yaml

from farshore.core.folders import write_private
from farshore.host.certificates import Identity, issue


def write_kubeconfig(
    path: Path, server: str, authority: Identity, user: str, groups: Sequence[str] = ()
) -> None:
    def encoded(content: bytes) -> str:
        return base64.b64encode(content).decode()

    identity = issue(authority, user, groups=groups)
    cluster = {"server": server, "certificate-authority-data": encoded(authority.certificate)}
    credential = {
        "client-certificate-data": encoded(identity.certificate),
        "client-key-data": encoded(identity.key),
    }
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "farshore", "cluster": cluster}],
        "users": [{"name": user, "user": credential}],
        "contexts": [{"name": "farshore", "context": {"cluster": "farshore", "user": user}}],
        "current-context": "farshore",
    }
    write_private(path, yaml.safe_dump(config))
