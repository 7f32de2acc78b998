"""Creates objects that messages ask for, such as a Proplet for an unknown device."""

import hashlib
import logging
import re
from collections import defaultdict

import msgspec

from farshore.domains.edge.api.group import Group
from farshore.domains.edge.fleet.link import Link
from farshore.domains.edge.settings import EdgeSettings
from farshore.kube.errors import Conflict
from farshore.kube.objects import Key, Kind, Object
from farshore.runtime.cluster import Cluster
from farshore.runtime.plan import Create

log = logging.getLogger(__name__)

MOST_MADE = 1000
"""The limit for each kind, so that a publisher on the channel cannot fill the API server."""
_LABEL = "farshore/from-message"


class AutoRegistration:
    def __init__(self, cluster: Cluster, group: Group, link: Link, settings: EdgeSettings) -> None:
        self._cluster = cluster
        self._group = group
        self._link = link
        self._settings = settings
        self.namespace = cluster.namespace or "default"
        self._under_way: dict[str, set[Key]] = defaultdict(set)
        """The objects whose creation has had no reply yet, by the name of their kind."""
        if settings.discover_devices:
            link.presence.changed.subscribe(self._on_device)

    def _on_device(self, device: str) -> None:
        if self._link.presence.expects(device) or self._link.presence.of(device).online is False:
            return
        connection = {
            "tenantId": self._settings.tenant_id,
            "channelId": self._settings.channel_id,
            "entityId": device,
            "mqttAddress": self._settings.mqtt_address,
        }
        external = {"deviceType": "external"}
        spec = {"type": "external", "external": external, "connectionConfig": connection}
        self.create(self._group.proplet, object_name("discovered", device), spec)

    def create(self, kind: Kind[Object], name: str, spec: object) -> None:
        cache, key = self._cluster.cache(kind), Key(self.namespace, name)
        under_way = self._under_way[kind.name]
        if key in under_way or cache.get(key):
            return
        # The watch may bring an object before the reply does, and it must not count twice.
        unseen = sum(cache.get(each) is None for each in under_way)
        if cache.index(_made).count(True) + unseen >= MOST_MADE:
            log.warning("not created: too many", extra={"kind": kind.name, "limit": MOST_MADE})
            return
        manifest = kind.manifest(key, metadata={"labels": {_LABEL: "true"}}, spec=spec)
        under_way.add(key)
        self._cluster.spawn(self._create(key, Create(kind, msgspec.to_builtins(manifest))))

    async def _create(self, key: Key, effect: Create) -> None:
        try:
            await self._cluster.create(effect)
        except Exception as error:  # The content is untrusted, and must not crash the operator.
            if not isinstance(error, Conflict):
                log.warning("not created", extra={"object": key.name, "error": error})
        finally:
            self._under_way[effect.kind.name].remove(key)


def _made(obj: Object) -> list[bool]:
    return [_LABEL in obj.metadata.labels]


def object_name(prefix: str, text: str) -> str:
    """Turn text into a valid object name. Different texts give different names."""
    plain = re.sub("[^a-z0-9-]+", "-", text.lower())[:40].strip("-")
    suffix = "" if plain == text else hashlib.sha256(text.encode()).hexdigest()[:8]
    return "-".join(filter(None, [prefix, plain, suffix]))
