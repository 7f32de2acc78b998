"""The flags of the payload store and its endpoint."""

from dataclasses import dataclass
from pathlib import Path

from farshore.artifacts.store import Store
from farshore.core.flags import flag
from farshore.core.folders import state_folder
from farshore.runtime.tls import ServerCertificate


@dataclass(frozen=True)
class ArtifactSettings:
    payload_store: str = flag(
        "A folder or s3://BUCKET/PREFIX, in place of the one under XDG_STATE_HOME.",
        "",
        env=["FARSHORE_PAYLOAD_STORE"],
    )
    payload_bind_address: str = flag("Where the payload endpoint listens; 0 is off.", "0")
    payload_url: str = flag("That endpoint's address as users and devices reach it.", "")
    payload_pod_url: str = flag("Its address as pods reach it, if that is another.", "")
    payload_cert_path: Path | None = flag(
        "A folder with tls.crt and tls.key, with which that endpoint serves TLS.", None
    )

    @property
    def endpoint_url(self) -> str:
        """Return the endpoint's address, which is empty if there is no endpoint."""
        if self.payload_bind_address in ("", "0"):
            return ""
        host, _, port = self.payload_bind_address.rpartition(":")
        scheme = "https" if self.payload_cert_path else "http"
        return self.payload_url.rstrip("/") or f"{scheme}://{host or '127.0.0.1'}:{port}"

    @property
    def url_for_pods(self) -> str:
        return self.payload_pod_url.rstrip("/") or self.endpoint_url

    def certificate(self) -> ServerCertificate | None:
        folder = self.payload_cert_path
        return ServerCertificate(folder / "tls.crt", folder / "tls.key") if folder else None

    def store(self, cluster: str = "") -> Store:
        return Store(self.payload_store or str(state_folder() / "payloads"), cluster)
