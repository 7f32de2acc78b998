"""The federation domain's flags."""

from dataclasses import dataclass

from farshore.core.flags import flag


@dataclass(frozen=True)
class FederationSettings:
    bind_cluster_set: tuple[str, ...] = flag(
        "An OCM cluster set to bind to any namespace whose FederatedLearning names it; "
        "repeatable, and * is all.",
        (),
    )
    trust_namespace: tuple[str, ...] = flag(
        "A namespace whose FederatedLearnings may use host paths, and what lies in other "
        "namespaces, on OCM's clusters; repeatable, and * is all.",
        (),
    )
