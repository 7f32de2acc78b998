"""The platform domain's flags: what the administrator lets a KfDef do."""

from dataclasses import dataclass
from pathlib import Path

from farshore.core.errors import FarshoreError
from farshore.core.flags import Size, flag
from farshore.fetch.urls import is_web, read_url


@dataclass(frozen=True)
class PlatformSettings:
    default_service_account: str = flag(
        "Act as this account of a KfDef's namespace, unless the KfDef names one.", ""
    )
    allow_source: tuple[str, ...] = flag(
        "Fetch KfDef repos only from under this URL. May be repeated.", ()
    )
    allow_local_source: tuple[Path, ...] = flag(
        "Let KfDef repos be paths under this directory. May be repeated.", ()
    )
    allow_remote_bases: bool = flag("Let kustomizations name URLs.", False)
    max_source_size: Size = flag("The most that a KfDef repo may hold, unpacked.", 256 * 2**20)

    def __post_init__(self) -> None:
        for prefix in self.allow_source:
            if not is_web(read_url(prefix)):
                raise FarshoreError(f"--allow-source must be an http or https URL, not {prefix!r}")
