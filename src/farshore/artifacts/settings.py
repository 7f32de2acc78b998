"""The flags of the payload store and its endpoint."""

from dataclasses import dataclass

from farshore.artifacts.store import Store
from farshore.core.flags import flag
from farshore.core.folders import state_folder


@dataclass(frozen=True)
class ArtifactSettings:
    payload_store: str = flag(
        "A folder or s3://BUCKET/PREFIX, in place of the one under XDG_STATE_HOME.",
        "",
        env=["FARSHORE_PAYLOAD_STORE"],
    )
    payload_bind_address: str = flag("Where the payload endpoint listens; 0 is off.", "0")
    payload_url: str = flag("That endpoint's address as users and stock proplets reach it.", "")

    @property
    def endpoint_url(self) -> str:
        """Return the endpoint's address, which is empty if there is no endpoint."""
        if self.payload_bind_address in ("", "0"):
            return ""
        host, _, port = self.payload_bind_address.rpartition(":")
        return self.payload_url.rstrip("/") or f"http://{host or '127.0.0.1'}:{port}"

    def store(self, cluster: str = "") -> Store:
        return Store(self.payload_store or str(state_folder() / "payloads"), cluster)
