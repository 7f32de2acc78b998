"""What a run has produced: results, models and logs."""

from collections.abc import AsyncIterator, Iterator

from farshore.artifacts.refs import Ref
from farshore.artifacts.remote import remote_store
from farshore.kube.client import Client
from farshore.kube.pods import POD
from farshore.runtime.progress import PodLog, Step

_SILENCE_SECONDS = 10


def with_paths(step: Step, parent: str = "") -> Iterator[tuple[str, Step]]:
    """Yield each step of a tree, with the names that lead to it."""
    path = f"{parent}{step.name}"
    yield path, step
    for child in step.steps:
        yield from with_paths(child, f"{path}/")


async def fetch(client: Client, namespace: str, reference: str) -> bytes:
    async with remote_store(client, namespace) as store:
        return await store.get(Ref.require(reference))


async def result_of(client: Client, step: Step) -> str | None:
    if step.stored_result:
        return (await fetch(client, *step.stored_result)).decode(errors="replace")
    return step.result


async def log_lines(
    client: Client, log: PodLog, *, follow: bool = False, since: str = "", tail: int | None = None
) -> AsyncIterator[tuple[str, str]]:
    """Yield log lines with their times: those after `since`, or else the last `tail`."""
    query = {"container": log.container, "timestamps": "true", "follow": str(follow)}
    if since:
        query["sinceTime"] = since
    elif tail is not None:
        query["tailLines"] = str(tail)
    silence = None if follow else _SILENCE_SECONDS
    async with client.transport.lines(POD.path(*log.pod, "log"), query, silence) as lines:
        async for line in lines:
            time, _, text = line.decode(errors="replace").partition(" ")
            # The server resumes only at whole seconds, so some lines come a second time.
            if time[:1].isdecimal() and time > since:
                since = ""
                # If a progress bar redraws its line, keep only its last state.
                yield time, text.rstrip("\r").rpartition("\r")[2]
