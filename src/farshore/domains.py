"""The domains that Farshore has. A new one needs only its line here."""

from collections.abc import Iterable
from typing import Any

from farshore.edge.domain import EDGE
from farshore.errors import FarshoreError
from farshore.federation.domain import FEDERATION
from farshore.machines.domain import MACHINES
from farshore.platform.domain import PLATFORM
from farshore.runtime.domain import Domain
from farshore.training.domain import TRAINING

DOMAINS: tuple[Domain[Any], ...] = (EDGE, TRAINING, FEDERATION, PLATFORM, MACHINES)


def domains_named(names: Iterable[str]) -> list[Domain[Any]]:
    known = {domain.name: domain for domain in DOMAINS}
    try:
        return [known[name] for name in dict.fromkeys(names)]
    except KeyError as error:
        raise FarshoreError(f"there is no domain {error}; choose from {', '.join(known)}") from None


def default_domains() -> list[Domain[Any]]:
    return [domain for domain in DOMAINS if not domain.opt_in]
