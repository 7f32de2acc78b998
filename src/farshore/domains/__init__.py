"""The domains that Farshore has. A new one needs only its line here."""

from collections.abc import Iterable
from typing import Any

from farshore.core.errors import FarshoreError
from farshore.domains.edge.domain import EDGE
from farshore.domains.federation.domain import FEDERATION
from farshore.domains.machines.domain import MACHINES
from farshore.domains.platform.domain import PLATFORM
from farshore.domains.training.domain import TRAINING
from farshore.runtime.domain import Domain

DOMAINS: tuple[Domain[Any], ...] = (EDGE, TRAINING, FEDERATION, PLATFORM, MACHINES)


def domains_named(names: Iterable[str]) -> list[Domain[Any]]:
    known = {domain.name: domain for domain in DOMAINS}
    try:
        return [known[name] for name in dict.fromkeys(names)]
    except KeyError as error:
        raise FarshoreError(f"there is no domain {error}; choose from {', '.join(known)}") from None


def default_domains() -> list[Domain[Any]]:
    return [domain for domain in DOMAINS if not domain.opt_in]
