"""The federation domain's flags."""

from dataclasses import dataclass

from farshore.flags import flag


@dataclass(frozen=True)
class FederationSettings:
    bind_cluster_set: tuple[str, ...] = flag(
        "An OCM cluster set to bind to any namespace whose FederatedLearning names it; "
        "repeatable, and * is all.",
        (),
    )
