"""Plans a Model: imports what it names, and drops the versions that are no longer wanted."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from msgspec.structs import replace

from farshore.artifacts.refs import Ref
from farshore.core.errors import FarshoreError
from farshore.models.api import DELETE_VERSIONS, ModelStatus, NamedModel, Origin
from farshore.models.publishing import PUBLISHING, Publish
from farshore.models.references import Pin, check_name
from farshore.runtime.blocker import Blocker, Severity, Subject, invalid_spec
from farshore.runtime.plan import BackgroundTask, InvalidSpec, Plan, Start

IMPORT_FAILED = "ImportFailed"
SOURCE = "Source"
"""The kind of a failed import's subject, whose name is what could not be imported."""
HUB_ADDRESS = re.compile(
    r"hf://(?P<repo>\w[\w.-]*/\w[\w.-]*)(@(?P<revision>\w[\w./-]*))?", re.ASCII
)


class Unpublishable(FarshoreError):
    """A source is missing or is no model, so trying again cannot help."""


@dataclass(frozen=True)
class ObservedModel:
    in_use: Collection[int] | None
    """The versions that runs and rollouts name, or None while that is not known."""
    task: BackgroundTask | None = None


def check_model(model: NamedModel) -> None:
    check_name(model.name, "metadata.name")
    source = model.spec.source
    if source and not (Ref.parse(source) or HUB_ADDRESS.fullmatch(source)):
        raise InvalidSpec(
            "spec.source must be hf://OWNER/REPO[@REVISION] or a farshore:// reference; "
            "only `farshore run` reads a path"
        )


def refuse_model(model: NamedModel, message: str, now: datetime) -> ModelStatus:
    return model.status.blocked_by(invalid_spec(message, started=True), now)


def plan_model(model: NamedModel, seen: ObservedModel, now: datetime) -> Plan:
    check_model(model)
    status = _pruned(model, seen.in_use)
    if not (pending := model.pending_import):
        return Plan(status.blocked_by(None, now))

    is_source = pending == model.spec.source
    source = pending.partition(" ")[0]
    origin = Origin(source=source if HUB_ADDRESS.fullmatch(source) else "an uploaded file")
    # The source's own text would not do as an id, since a spec may return to an earlier one.
    request = f"{model.metadata.generation}/{source}" if is_source else pending
    work = Publish(model.namespace, model.name, request, source, origin)
    start = Start(model, PUBLISHING, (model.uid, request), work)
    outcome = seen.task.outcome if seen.task and seen.task.key == start.key else None
    if outcome is None:
        return Plan(status, [start])
    if isinstance(outcome.value, Pin):
        done = replace(status, source=pending) if is_source else replace(status, pushed=pending)
        return Plan(done.blocked_by(None, now))
    is_final = isinstance(outcome.error, Unpublishable)
    reason = IMPORT_FAILED if is_final else "Importing"
    message = f"Cannot import {source}: {outcome.error}"
    blocker = Blocker(reason, message, Severity.RETRYING, Subject(SOURCE, source))
    return Plan(status.blocked_by(blocker, now), [] if is_final else [start])


def _pruned(model: NamedModel, in_use: Collection[int] | None) -> ModelStatus:
    if in_use is None:
        return model.status
    unwanted = model.metadata.annotations.get(DELETE_VERSIONS, "").replace(",", " ").split()
    wanted = [each for each in model.status.versions if str(each.version) not in unwanted]
    kept = {*in_use, *(each.version for each in wanted[-model.spec.history_limit :])}
    versions = tuple(each for each in model.status.versions if each.version in kept)
    return replace(
        model.status, versions=versions, latest=versions[-1].version if versions else None
    )
