"""Why a KfDef could not be built. The class's name is the reason in its status."""

from farshore.core.errors import FarshoreError


class FetchFailed(FarshoreError):
    """A repo could not be had this time."""


class SourceRefused(FarshoreError):
    """A repo is not allowed, or breaks a limit."""


class BuildFailed(FarshoreError):
    """The files of a repo do not build."""

    application = ""
