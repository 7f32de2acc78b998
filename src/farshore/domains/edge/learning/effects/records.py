"""Writes a job's records to the payload store."""

import asyncio
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

import msgspec

from farshore.apps.flower.protocol import JournalEntry, Reply
from farshore.artifacts.errors import Missing
from farshore.artifacts.refs import Ref
from farshore.artifacts.store import Store
from farshore.domains.edge.learning import participation
from farshore.domains.edge.learning.api.round import ParticipantPhase, Round
from farshore.domains.edge.learning.history import encode_page
from farshore.domains.edge.learning.plans.flower import Journaled, WriteJournal
from farshore.domains.edge.learning.plans.metrics import DeviceMetrics
from farshore.domains.edge.learning.plans.records import Archive, Counted, CountParticipants

_LEAST_MISSED = 3
"""A device counts as never heard once it has missed this many rounds."""
_RARELY = 10
_READS_AT_ONCE = 16


async def archive(store: Store, effect: Archive) -> Ref:
    return await store.put(effect.job.namespace, effect.job.uid, encode_page(effect.records))


async def count_participants(store: Store, effect: CountParticipants) -> Counted:
    job, sums = effect.job, participation.Participation()
    if earlier := Ref.parse(job.status.participation_ref):
        with suppress(Missing):  # Training is not stopped for this, and the counts start again.
            sums = participation.decode(await store.get(job.namespace, earlier))
    sums.add(effect.round, effect.others)
    sums.add_metrics(effect.round, await _training_metrics(store, effect.round), effect.evaluations)
    await _add_bytes(store, sums, effect.round)
    ref = await store.put(job.namespace, job.uid, msgspec.json.encode(sums))
    return Counted(str(ref), sums.never_heard(_LEAST_MISSED), sums.rarely_heard(_RARELY))


async def _training_metrics(store: Store, round: Round) -> DeviceMetrics:
    with suppress(Missing):
        if ref := Ref.parse(round.status.device_metrics_ref):
            content = await store.get(round.namespace, ref)
            return msgspec.json.decode(content, type=dict[str, dict[str, float]])
    return {}


async def _add_bytes(store: Store, sums: participation.Participation, round: Round) -> None:
    """Count a model for each participant, and each update that was stored."""
    turns = asyncio.Semaphore(_READS_AT_ONCE)

    async def size(ref: Ref) -> int:
        with suppress(Missing):
            async with turns:
                return await store.size(round.namespace, ref)
        return 0

    async def total(texts: Iterable[str | None]) -> int:
        counts = Counter(ref for text in texts if (ref := Ref.parse(text)))
        sizes = await asyncio.gather(*map(size, counts))
        return sum(each * count for each, count in zip(sizes, counts.values(), strict=True))

    participants, step = round.status.participants, round.spec.step
    models = (each.model_ref or round.spec.model_ref for each in participants)
    messages = [each.content_ref for each in step.messages.values()] if step else None
    sums.bytes_to_devices += await total(messages or models)
    sums.bytes_from_devices += await total(each.update_ref for each in participants)


async def write_journal(store: Store, effect: WriteJournal) -> Journaled:
    """Replies are copied to the job, since a replay needs them after their tasks have gone."""
    job, step, status = effect.job, effect.round.spec.step, effect.round.status
    assert job.status.flower and step and status.start_time and status.end_time
    partitions, replies = {name: at for at, name in enumerate(job.status.flower.nodes)}, []
    for each in status.participants:
        if ref := Ref.parse(each.update_ref):
            await store.retain(job.namespace, ref, job.uid)
        error = each.message if each.status == ParticipantPhase.FAILED else None
        replies.append(Reply(partitions[each.proplet_id], ref.digest if ref else None, error))
    seconds = (status.end_time - status.start_time).total_seconds()
    entry = JournalEntry(1, step.fingerprint, max(0, seconds), tuple(replies))
    written = await store.put(job.namespace, job.uid, msgspec.json.encode(entry))
    if not step.opens_round:
        return Journaled(written.digest, job.status.participation_ref)
    counted = await count_participants(store, CountParticipants(job, effect.round, ()))
    return Journaled(written.digest, counted.ref)
