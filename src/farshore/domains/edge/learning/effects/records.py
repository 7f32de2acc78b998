"""Writes a job's records to the payload store."""

from contextlib import suppress

import msgspec

from farshore.artifacts.errors import Missing
from farshore.artifacts.refs import Ref
from farshore.artifacts.store import Store
from farshore.domains.edge.learning import participation
from farshore.domains.edge.learning.history import encode_page
from farshore.domains.edge.learning.plans.records import Archive, Counted, CountParticipants

_LEAST_MISSED = 3
"""A device counts as never heard once it has missed this many rounds."""


async def archive(store: Store, effect: Archive) -> Ref:
    return await store.put(effect.job.namespace, effect.job.uid, encode_page(effect.records))


async def count_participants(store: Store, effect: CountParticipants) -> Counted:
    job, sums = effect.job, participation.Participation()
    if earlier := Ref.parse(job.status.participation_ref):
        with suppress(Missing):  # Training is not stopped for this, and the counts start again.
            sums = participation.decode(await store.get(job.namespace, earlier))
    sums.add(effect.round, effect.others)
    ref = await store.put(job.namespace, job.uid, msgspec.json.encode(sums))
    return Counted(str(ref), sums.never_heard(_LEAST_MISSED))
