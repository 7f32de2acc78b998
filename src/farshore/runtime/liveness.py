"""A Lease for each domain, from which a client can see that the operator runs, and what it lacks.

It excludes nobody. The Leases of leader election bear the names of the replaced operators' own,
and exist only where that is switched on.
"""

import asyncio
import logging
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime

from farshore.core.errors import FarshoreError, shorten
from farshore.kube.client import Client
from farshore.kube.objects import Key
from farshore.runtime.election import LEASE

log = logging.getLogger(__name__)

DOMAIN_LABEL = "farshore/status-of"
NAMESPACE_ANNOTATION = "farshore/serves-namespace"
TROUBLE_ANNOTATION = "farshore/trouble"
VALID_SECONDS = 15
RENEW_SECONDS = 5


async def report_liveness(
    client: Client, domain: str, namespace: str, trouble: Callable[[], str]
) -> None:
    """`namespace` is the one that the operator serves, or empty for all."""
    key = Key(client.rest_config.namespace, f"farshore-status-{domain}-{namespace or 'all'}")

    async def write(holder: str, text: str) -> None:
        annotations = {NAMESPACE_ANNOTATION: namespace, TROUBLE_ANNOTATION: shorten(text)}
        spec = {
            "holderIdentity": holder,
            "leaseDurationSeconds": VALID_SECONDS,
            "renewTime": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
        }
        metadata = {"labels": {DOMAIN_LABEL: domain}, "annotations": annotations}
        try:
            await client.apply(LEASE, LEASE.manifest(key, metadata=metadata, spec=spec))
        except FarshoreError as error:
            log.debug("cannot write the status lease", extra={"error": error})

    try:
        while True:
            await write(socket.gethostname(), written := trouble())
            due = time.monotonic() + RENEW_SECONDS
            while time.monotonic() < due and trouble() == written:
                await asyncio.sleep(1)
    finally:
        with suppress(TimeoutError):  # Then the Lease simply expires.
            await asyncio.wait_for(write("", ""), 1)
