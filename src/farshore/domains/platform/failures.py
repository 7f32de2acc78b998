"""The errors of fetching and building a KfDef."""

from farshore.core.errors import FarshoreError


class FetchFailed(FarshoreError):
    """A repo could not be fetched, but a retry may succeed."""


class SourceRefused(FarshoreError):
    """A repo is not allowed, or breaks a limit."""


class BuildFailed(FarshoreError):
    """The files of a repo do not build."""

    application = ""
