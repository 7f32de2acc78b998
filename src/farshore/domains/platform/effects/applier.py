"""Applies one object so that the source wins. `farshore diff` rehearses with the same code."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import msgspec

from farshore.domains.platform.plans.fields import Path
from farshore.domains.platform.plans.immutability import immutable_fields
from farshore.domains.platform.plans.leniency import mended
from farshore.domains.platform.plans.objects import LiveObject
from farshore.domains.platform.plans.ownership import REPLICAS, Ownership
from farshore.kube.client import MERGE_PATCH, Client
from farshore.kube.decoding import decode
from farshore.kube.errors import Conflict, Denied, Invalid, KubeError, NotFound
from farshore.kube.objects import ASSIGNED, Key, Kind, Manifest
from farshore.runtime.commit import merge_patch

_MOST_MENDS = 200
"""The server names only the first unknown field of each mapping, so mending takes turns."""
_MOST_CONFLICTS = 10


class Immutable(KubeError):
    """The source is valid, but differs from the live object in fields that cannot change."""

    def __init__(self, fields: Sequence[str], live: Manifest) -> None:
        super().__init__(f"{', '.join(fields)} cannot be changed once the object exists")
        self.live = live


@dataclass
class Applier:
    client: Client
    kind: Kind[LiveObject]
    source: Manifest
    """The manifest. It is replaced by a mended one if the server's schema refuses it."""
    manager: str
    seen: LiveObject | None
    is_ours: bool = True
    """Whether it has our mark. If not, another KfDef may be taking it over at this moment."""
    takes_over: bool = True
    """Whether to remove what earlier appliers have set."""
    is_autoscaled: bool = False
    dry_run: bool = False
    warnings: list[str] = field(default_factory=list)
    before: Manifest | None = None
    """The whole live object, as it was read before the apply."""

    async def apply(self) -> Manifest:
        """Return the object as the apply leaves it, or in a dry run would."""
        conflicts = 0
        while True:
            try:
                after = await (self._update() if self.seen else self._apply(force=False))
                if self.dry_run and self.before and _version(after) != _version(self.before):
                    raise Conflict(409, "it keeps changing while it is compared")
                return after
            except Conflict:  # Its controller has written its status since we read it.
                conflicts += 1
                if not self.seen or conflicts == _MOST_CONFLICTS:
                    raise
            except NotFound:
                if not self.seen:
                    raise
                self.seen = self.before = None  # It has just been deleted.
            except Invalid as refusal:
                self.source, warnings = mended(self.source, refusal)
                self.warnings += warnings
                if not warnings or len(self.warnings) > _MOST_MENDS:
                    raise

    async def _update(self) -> Manifest:
        live = self.before = await self._read()
        stored = Ownership.of(live, self.source, self.manager)
        owned = (stored.taken_over() if self.takes_over else stored).with_leftovers()
        if self.is_autoscaled:
            owned = owned.giving_up(REPLICAS)
        try:
            if owned == stored:
                return await self._apply(live)
            if not self.dry_run:
                live = await self._record(owned, live)
                return await self._apply(live)
            try:
                await self._apply(live)  # This finds the faults that can be mended.
            except Invalid as refusal:
                if not refusal.causes or mended(self.source, refusal)[1]:
                    raise
            return await self._rehearse(owned)
        except Invalid as refusal:
            if isinstance(refusal, Denied) or not refusal.causes or mended(self.source, refusal)[1]:
                raise
            if not (conflicting := await self._conflicting(owned)):
                await self._raise_if_immutable(owned, refusal)
                raise
        owned = owned.claiming(conflicting)
        if self.dry_run:
            return await self._rehearse(owned)
        return await self._apply(await self._record(owned, live))

    async def _read(self) -> Manifest:
        live = decode(await self.client.transport.request("GET", self._path), Manifest)
        assert self.seen
        if not self.is_ours and msgspec.convert(live, LiveObject).marked_by != self.seen.marked_by:
            raise Conflict(409, "another KfDef has just taken it over")
        if live["metadata"].get("managedFields"):
            return live
        # An object from before Kubernetes 1.18 gets its list of fields with the first apply.
        bare = self.kind.manifest(Key.of(live))
        return await self.client.apply_whole(
            self.kind, bare, manager=self.manager, dry_run=self.dry_run
        )

    async def _apply(self, live: Manifest | None = None, *, force: bool = True) -> Manifest:
        """Without force, the apply conflicts if another KfDef has just created the object."""
        manifest = self.source
        if live and not self.is_ours and not self.dry_run:
            version = {"resourceVersion": _version(live)}
            manifest = manifest | {"metadata": manifest["metadata"] | version}
        return await self.client.apply_whole(
            self.kind, manifest, manager=self.manager, force=force, dry_run=self.dry_run
        )

    async def _record(self, owned: Ownership, live: Manifest) -> Manifest:
        metadata = {"resourceVersion": _version(live), "managedFields": owned.managed_fields()}
        return await self._patch({"metadata": metadata}, {})

    async def _rehearse(self, owned: Ownership, *, merging_all: bool = False) -> Manifest:
        """Have the server default and validate what the apply would give under this ownership."""
        after = _without_assigned(owned.after_apply(merging_all=merging_all))
        patch = merge_patch(_without_assigned(owned.live), after)
        return await self._patch(patch, {"dryRun": "All"})

    async def _conflicting(self, owned: Ownership) -> list[Path]:
        """Find the fewest additions that have to go for the server to accept the source."""
        doomed = owned.additions()

        async def is_valid_without(paths: Sequence[Path]) -> bool:
            with suppress(Invalid):
                return bool(await self._rehearse(owned.claiming(paths), merging_all=True))
            return False

        async def spare(group: Sequence[Path]) -> None:
            if await is_valid_without(rest := [each for each in doomed if each not in group]):
                doomed[:] = rest
            elif half := len(group) // 2:
                await spare(group[:half])
                await spare(group[half:])

        if not doomed or not await is_valid_without(doomed):
            return []
        tried: list[Path] = []
        while doomed and doomed != tried:  # A mount can be spared only after its volume has been.
            tried = list(doomed)
            await spare(tried)
        return doomed

    async def _raise_if_immutable(self, owned: Ownership, refusal: Invalid) -> None:
        """Raise `Immutable` if nothing else is wrong, so that a new object would be accepted."""
        fields = immutable_fields(refusal, self.source, owned.live)
        if not fields:  # The server may also complain of additions, which a new object lacks.
            try:
                await self._rehearse(owned.claiming(owned.additions()))
            except Invalid as bare:
                fields = immutable_fields(bare, self.source, owned.live)
        if fields:
            path = self.kind.path(Key.of(self.source).namespace)
            try:
                await self.client.transport.request("POST", path, {"dryRun": "All"}, self.source)
            except Conflict:
                pass  # The name is checked last.
            except Denied as denial:
                if "already allocated" not in str(denial):  # The old object still has the port.
                    raise
            raise Immutable(fields, owned.live) from None

    async def _patch(self, patch: object, query: dict[str, str]) -> Manifest:
        query = query | {"fieldManager": "farshore"}
        reply = await self.client.transport.request("PATCH", self._path, query, patch, MERGE_PATCH)
        return decode(reply, Manifest)

    @property
    def _path(self) -> str:
        return self.kind.path(*Key.of(self.source))


def _version(live: Manifest) -> str:
    return str(live["metadata"]["resourceVersion"])


def _without_assigned(manifest: Manifest) -> Manifest:
    metadata = {key: value for key, value in manifest["metadata"].items() if key not in ASSIGNED}
    return {key: value for key, value in manifest.items() if key != "status"} | {
        "metadata": metadata
    }
