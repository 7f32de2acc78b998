"""The cluster that a KfDef installs on, entered with the rights that the KfDef is given."""

import re
from contextlib import suppress
from dataclasses import replace as with_changes
from datetime import UTC, datetime

from msgspec.structs import replace

from farshore.domains.platform.api import KfDef
from farshore.domains.platform.controllers.inventory import InventoryWatcher
from farshore.domains.platform.plans.effects import Install, PrepareNamespace, Release, Remove
from farshore.domains.platform.plans.findings import Finding, Reason
from farshore.domains.platform.plans.install import MOST_REPAIRS, Attempt
from farshore.domains.platform.plans.manifests import is_secret
from farshore.domains.platform.plans.objects import MARK, ClusterState, Owner, Ref
from farshore.domains.platform.plans.revision import Revision
from farshore.domains.platform.plans.spec import build_inputs_digest
from farshore.domains.platform.settings import PlatformSettings
from farshore.kube.client import Client
from farshore.kube.config import RestConfig
from farshore.kube.errors import ApiError, Forbidden, Invalid, KubeError
from farshore.kube.kinds import NAMESPACE
from farshore.kube.objects import Key, Manifest
from farshore.kube.secrets import config_from_secret, may_quote_values
from farshore.runtime.cluster import Spawn
from farshore.runtime.signals import Signal

_NAMESPACE_LABELS = {"control-plane": "kubeflow", "katib-metricscollector-injection": "enabled"}


async def config_for(kfdef: KfDef, home: Client, settings: PlatformSettings) -> RestConfig:
    access, account = home.access, kfdef.spec.service_account_name
    if remote := kfdef.spec.kube_config:
        secret = Key(kfdef.namespace, remote.secret_ref.name)
        access = await config_from_secret(home, secret, remote.secret_ref.key)
    else:  # A kubeconfig holds the tenant's own rights, so there the default guards nothing.
        account = account or settings.default_service_account
    if not account:
        return access
    name = f"system:serviceaccount:{kfdef.namespace}:{account}"
    return with_changes(access, user=replace(access.user, act_as=name, as_groups=()))


def explained(error: KubeError, manifest: Manifest) -> Finding:
    """The server's words, unless they may quote a Secret's values."""
    message = str(error)
    # A webhook's mind may change; the schema's won't.
    is_final = isinstance(error, Invalid) and "admission webhook" not in message
    if is_secret(manifest) and isinstance(error, ApiError) and may_quote_values(error):
        fields = sorted(set(re.findall(r"\b(?:data|stringData|metadata|immutable)\b", message)))
        message = (
            f"the server refused {', '.join(fields) or 'it'} with HTTP {error.code}; "
            "its words are withheld, since they may quote a value"
        )
    return Finding(Reason.INVALID if is_final else Reason.APPLY_FAILED, message)


class Target:
    def __init__(self, kfdef: KfDef, access: RestConfig, spawn: Spawn, wake: Signal[Key]) -> None:
        self.client = Client(access)
        self.attempts: dict[Ref, Attempt] = {}
        self.namespace_is_prepared = False
        self._owner = Owner(key := kfdef.key)
        self._surveyor = InventoryWatcher(self.client, self._owner, spawn, lambda: wake.emit(key))
        self._asked_for: tuple[int, str] | None = None

    async def close(self) -> None:
        self._surveyor.stop()
        await self.client.transport.close()

    async def survey(self, kfdef: KfDef, revision: Revision | None) -> ClusterState:
        survey = await self._surveyor.survey(kfdef, revision)
        # Any edit of the KfDef gives what was refused a new chance.
        asked_for = kfdef.metadata.generation, build_inputs_digest(kfdef)
        self.attempts = {
            ref: attempt
            for ref, attempt in self.attempts.items()
            if ref in survey.wanted and (asked_for == self._asked_for or not attempt.refusal)
        }
        self._asked_for = asked_for
        return survey

    async def install(self, effect: Install) -> None:
        live, manifest = effect.live, effect.manifest
        if live and live.marked_by != self._owner.key:
            # Another KfDef may be taking it over at this moment.
            version = {"resourceVersion": live.metadata.resource_version}
            manifest = manifest | {"metadata": manifest["metadata"] | version}
        last, now = self.attempts.get(effect.ref), datetime.now(UTC)
        repairs = (*(last.repairs if last else ()), *([now] if effect.is_repair else []))
        attempt = Attempt(effect.digest, now, repairs=repairs[-MOST_REPAIRS:])
        manager = self._owner.manager
        try:
            # Without force, the mark of a KfDef that has just created it is a conflict.
            made = await self.client.apply(effect.kind, manifest, manager=manager, force=bool(live))
        except KubeError as error:
            failures = 1 + (last.failures if last and last.digest == effect.digest else 0)
            refusal, uid = explained(error, manifest), live.uid if live else ""
            attempt = with_changes(attempt, uid=uid, refusal=refusal, failures=failures)
        else:
            self._surveyor.cache(effect.kind, effect.ref).wrote(made)
            attempt = with_changes(attempt, uid=made.uid, fields=made.fields_of(manager))
        self.attempts[effect.ref] = attempt
        self._surveyor.wake()

    async def remove(self, effect: Remove) -> None:
        cache = self._surveyor.cache(effect.kind, effect.ref)
        cache.removed(effect.live, await self.client.delete(effect.kind, effect.live))
        self._surveyor.wake()

    async def release(self, effect: Release) -> None:
        signs: Manifest = {"labels": {self._owner.label: None}}
        if effect.live.marked_by == self._owner.key:
            signs["annotations"] = {MARK: None}
        await self.client.patch(effect.kind, effect.live, {"metadata": signs})
        self._surveyor.cache(effect.kind, effect.ref).removed(effect.live)
        self._surveyor.wake()

    async def prepare_namespace(self, effect: PrepareNamespace) -> None:
        """Label the KfDef's namespace as upstream does. Another cluster may need it made first."""
        key = Key("", effect.kfdef.namespace)
        with suppress(Forbidden):  # A tenant's rights usually end at its namespace's contents.
            found = await self.client.get(NAMESPACE, key)
            if found is None:
                manifest = NAMESPACE.manifest(key, metadata={"labels": _NAMESPACE_LABELS})
                await self.client.create(NAMESPACE, manifest)
            elif not _NAMESPACE_LABELS.keys() <= found.metadata.labels.keys():
                labels = _NAMESPACE_LABELS | found.metadata.labels
                await self.client.patch(NAMESPACE, found, {"metadata": {"labels": labels}})
        self.namespace_is_prepared = True
