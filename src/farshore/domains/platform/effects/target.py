"""Applies and deletes a KfDef's objects, with the rights that the KfDef is given."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from dataclasses import replace as with_changes
from datetime import UTC, datetime

import msgspec

from farshore.domains.platform.api import KfDef
from farshore.domains.platform.effects.applier import Applier, Immutable
from farshore.domains.platform.plans.effects import (
    ForgetAttempts,
    Install,
    PrepareNamespace,
    Release,
    Remove,
)
from farshore.domains.platform.plans.findings import Reason
from farshore.domains.platform.plans.immutability import why_not_recreate
from farshore.domains.platform.plans.install import MOST_REPAIRS, Attempt, live_version
from farshore.domains.platform.plans.leniency import faulty_fields
from farshore.domains.platform.plans.manifests import dig, is_secret, order_in
from farshore.domains.platform.plans.objects import MARK, LiveObject, Owner, Ref
from farshore.domains.platform.plans.spec import build_inputs_digest
from farshore.kube.client import Client
from farshore.kube.errors import ApiError, Forbidden, KubeError
from farshore.kube.kinds import NAMESPACE
from farshore.kube.objects import Key, Manifest
from farshore.kube.secrets import may_quote_values
from farshore.runtime.blocker import Blocker, classify
from farshore.runtime.plan import Effect, Outcome
from farshore.runtime.remote import RemoteCluster

_NAMESPACE_LABELS = {"control-plane": "kubeflow", "katib-metricscollector-injection": "enabled"}


def applier_for(effect: Install, client: Client, *, dry_run: bool = False) -> Applier:
    owner, live = Owner(effect.kfdef.key), effect.live
    return Applier(
        client,
        effect.kind,
        effect.manifest,
        owner.manager,
        live,
        is_ours=live is not None and live.marked_by == owner.key,
        takes_over=owner.takes_over(effect.ref, live),
        is_autoscaled=effect.is_autoscaled,
        dry_run=dry_run,
    )


def explained(error: KubeError, effect: Install) -> Blocker:
    """Return the server's message, unless it may quote a Secret's values."""
    if isinstance(error, Immutable):
        advice = why_not_recreate(effect.kfdef, effect.ref, effect.manifest, error.live)
        return Reason.INVALID.blocker(f"{error}. {advice or 'It is recreated after the build'}")
    message = str(error)
    blocker = classify(Outcome(Effect(), error=error), Reason.APPLY_FAILED, started=True)
    if is_secret(effect.manifest) and isinstance(error, ApiError) and may_quote_values(error):
        named = re.findall(r"\b(?:data|stringData|metadata|immutable)\b", message)
        fields = faulty_fields(error, effect.manifest) or sorted(set(named))
        message = (
            f"the server refused {', '.join(fields) or 'it'} with HTTP {error.code}; "
            "its message is withheld, since it may quote a value"
        )
    reason = Reason.INVALID if blocker and blocker.needs_user else Reason.APPLY_FAILED
    return reason.blocker(message)


@dataclass
class TargetMemory:
    """What the operator remembers of its writes through one connection."""

    attempts: dict[Ref, Attempt] = field(default_factory=dict)
    namespace_is_prepared: bool = False

    def current_attempts(self, kfdef: KfDef) -> dict[Ref, Attempt]:
        """Return the last apply of each object, but for refusals from before the latest edit."""
        version, every = _spec_version(kfdef), self.attempts.items()
        return {
            ref: each for ref, each in every if not each.refusal or each.spec_version == version
        }


class Target:
    def __init__(self, kfdef: KfDef, remote: RemoteCluster, memory: TargetMemory) -> None:
        self._remote = remote
        self._memory = memory
        self._owner = Owner(kfdef.key)

    async def install(self, effect: Install) -> None:
        now, spec_version = datetime.now(UTC), _spec_version(effect.kfdef)
        last, live = self._memory.attempts.get(effect.ref), effect.live
        last = None if last and last.refusal and last.spec_version != spec_version else last
        repairs = (*(last.repairs if last else ()), *([now] if effect.is_repair else []))
        attempt = Attempt(
            effect.digest,
            now,
            repairs=repairs[-MOST_REPAIRS:],
            spec_version=spec_version,
            live_version=live_version(live),
            is_autoscaled=effect.is_autoscaled,
        )
        applier = applier_for(effect, self._remote.client)
        try:
            made = await self._apply_or_delete(effect, applier)
        except KubeError as error:
            failures = 1 + (last.failures if last and last.digest == effect.digest else 0)
            refusal, uid = explained(error, effect), live.uid if live else ""
            attempt = with_changes(attempt, uid=uid, refusal=refusal, failures=failures)
        else:
            if made is None:
                self._memory.attempts.pop(effect.ref, None)
                return
            self._remote.wrote(effect.kind, made)
            order = order_in(made.brief.template, dig(effect.manifest, "spec", "template"))
            fields = made.fields_of(applier.manager)
            attempt = with_changes(attempt, uid=made.uid, fields=fields, order=order)
        self._memory.attempts[effect.ref] = with_changes(attempt, warnings=(*applier.warnings,))

    async def _apply_or_delete(self, effect: Install, applier: Applier) -> LiveObject | None:
        """Return the applied object, or None if it was deleted for the next pass to create."""
        try:
            return msgspec.convert(await applier.apply(), LiveObject)
        except Immutable as error:
            kfdef = effect.kfdef
            is_outdated = kfdef.status.built_from != build_inputs_digest(kfdef)
            if is_outdated or why_not_recreate(kfdef, effect.ref, effect.manifest, error.live):
                raise
            await self._remote.delete(effect.kind, msgspec.convert(error.live, LiveObject))
            return None

    def forget(self, effect: ForgetAttempts) -> None:
        for ref in effect.refs:
            del self._memory.attempts[ref]

    async def remove(self, effect: Remove) -> None:
        await self._remote.delete(effect.kind, effect.live)

    async def release(self, effect: Release) -> None:
        marks: Manifest = {"labels": {self._owner.label: None}}
        if effect.live.marked_by == self._owner.key:
            marks["annotations"] = {MARK: None}
        await self._remote.client.patch(effect.kind, effect.live, {"metadata": marks})
        self._remote.caches[effect.kind, effect.ref.namespace].removed(effect.live)

    async def prepare_namespace(self, effect: PrepareNamespace) -> None:
        """Label the KfDef's namespace as upstream does. Another cluster may need it made first."""
        key = Key("", effect.kfdef.namespace)
        with suppress(Forbidden):  # A tenant's rights usually end at its namespace's contents.
            found = await self._remote.client.get(NAMESPACE, key)
            if found is None:
                manifest = NAMESPACE.manifest(key, metadata={"labels": _NAMESPACE_LABELS})
                await self._remote.client.create(NAMESPACE, manifest)
            elif not _NAMESPACE_LABELS.keys() <= found.metadata.labels.keys():
                labels = _NAMESPACE_LABELS | found.metadata.labels
                await self._remote.client.patch(NAMESPACE, found, {"metadata": {"labels": labels}})
        self._memory.namespace_is_prepared = True


def _spec_version(kfdef: KfDef) -> tuple[int, str, str]:
    return kfdef.metadata.generation, build_inputs_digest(kfdef), kfdef.status.built_from
