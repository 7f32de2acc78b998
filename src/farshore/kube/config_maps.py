"""A ConfigMap with its values."""

from farshore.kube import kinds
from farshore.kube.objects import Object


class ConfigMap(Object, frozen=True):
    data: dict[str, str] = {}


CONFIG_MAP = kinds.CONFIG_MAP.read_as(ConfigMap)
