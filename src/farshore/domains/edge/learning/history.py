"""Keeps a job's older rounds in the payload store, so that its status stays small.

A page is JSON that holds the whole records of consecutive rounds, and never changes. Status keeps
a summary of every round, and the whole records of those that are on no page yet.
"""

import msgspec

from farshore.artifacts.refs import Ref
from farshore.artifacts.remote import remote_store
from farshore.core.errors import FarshoreError
from farshore.domains.edge.learning.api.job import FederatedJob
from farshore.domains.edge.learning.api.results import RoundRecord
from farshore.kube.client import Client

FORMAT_VERSION = 1


class _Page(msgspec.Struct):
    version: int
    rounds: tuple[RoundRecord, ...]


def encode_page(records: tuple[RoundRecord, ...]) -> bytes:
    return msgspec.json.encode(_Page(FORMAT_VERSION, records))


async def _whole_rounds(job: FederatedJob, client: Client) -> list[RoundRecord]:
    records: list[RoundRecord] = []
    if job.status.history_refs:
        async with remote_store(client, job.namespace) as store:
            for ref in job.status.history_refs:
                page = msgspec.json.decode(await store.get(Ref.require(ref)), type=_Page)
                if page.version > FORMAT_VERSION:
                    raise FarshoreError(f"{ref} was written by a newer Farshore")
                records += page.rounds
    return [*records, *job.status.rounds[job.status.archived_rounds :]]


async def read_rounds(job: FederatedJob, client: Client) -> tuple[list[RoundRecord], str]:
    """Return every finished round, and a note if only the summaries of older ones can be read."""
    try:
        return await _whole_rounds(job, client), ""
    except FarshoreError as error:
        note = f"rounds 1 to {job.status.archived_rounds} show only loss and accuracy: {error}"
        return list(job.status.rounds), note
