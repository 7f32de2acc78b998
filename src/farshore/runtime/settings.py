"""The operator's own flags, and the rights that it needs whichever domains it runs."""

from dataclasses import dataclass
from pathlib import Path

from farshore.core import logs
from farshore.core.flags import flag
from farshore.kube.kinds import ACCESS_REVIEW, EVENT, LEASE, TOKEN_REVIEW
from farshore.kube.pods import POD
from farshore.runtime.domain import PolicyRule

RUNTIME_RULES = (PolicyRule(EVENT, ["create"]),)
ELECTION_RULES = (PolicyRule(LEASE, ["get", "create", "patch"]), PolicyRule(POD, ["patch"]))
"""The rules that leader election needs in the operator's own namespace."""
METRICS_AUTH_RULES = (PolicyRule(TOKEN_REVIEW, ["create"]), PolicyRule(ACCESS_REVIEW, ["create"]))
"""The rules that `--metrics-secure` needs."""


def leader_label(domain: str) -> str:
    return f"farshore/leads-{domain}"


@dataclass(frozen=True)
class OperatorSettings:
    kubeconfig: Path | None = flag(
        "The kubeconfig file, in place of KUBECONFIG or the pod's account.", None
    )
    context: str = flag("The kubeconfig context to use.", "")
    namespace: str = flag(
        "Serve this namespace only.", "", env=["WATCH_NAMESPACE", "KUBEFLOW_NAMESPACE"]
    )
    leader_elect: bool = flag("Run each domain only while holding its Lease.", False)
    status_leases: bool = flag(
        "Renew a Lease for each domain, from which the dashboard sees that the operator runs. "
        "--leader-elect implies it.",
        False,
    )
    health_probe_bind_address: str = flag("Where /healthz and /readyz listen; 0 is off.", ":8081")
    metrics_bind_address: str = flag("Where /metrics listens; 0 is off.", ":8080")
    metrics_secure: bool = flag("Serve /metrics over TLS, to those whom Kubernetes allows.", False)
    metrics_cert_path: Path | None = flag(
        "A folder with the metrics certificate. By default, one is generated.", None
    )
    metrics_cert_name: str = flag("The certificate's name in that folder.", "tls.crt")
    metrics_cert_key: str = flag("Its key's name.", "tls.key")
    own_pod: str = flag("The pod to label with the domains that this replica leads.", "")
    log_level: logs.Level = flag("The least severe messages to log.", "info")
    log_format: logs.Format = flag("How log lines are written.", "json")
