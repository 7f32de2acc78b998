"""Writes the manifest for a program, such as a .wasm file, that the user runs directly."""

import re
import secrets
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from farshore.client.manifests import Document
from farshore.domains import load_domains
from farshore.kube.objects import Manifest
from farshore.runtime.progress import Call

PROGRAMS: dict[str, Callable[[Call], Manifest]] = {
    suffix: write
    for domain in load_domains()
    for runnable in domain.runnables
    for suffix, write in runnable.programs.items()
}


def is_program(name: str) -> bool:
    return Path(name).suffix.lower() in PROGRAMS


def document_for(call: Call) -> Document:
    """Build the manifest. Without a name it gets a new one, so that each call is a new run."""
    stem = re.sub("[^a-z0-9]+", "-", call.program.stem.lower())[:40].strip("-") or "run"
    call = replace(call, name=call.name or f"{stem}-{secrets.token_hex(3)}")
    manifest = PROGRAMS[call.program.suffix.lower()](call)
    return Document(manifest, str(call.program), call.program.parent)
