"""What can go wrong with the payload store."""

from farshore.core.errors import FarshoreError


class StoreError(FarshoreError):
    pass


class Missing(StoreError):
    """The payload isn't there, or is damaged. Trying again won't help."""


class WrongDigest(FarshoreError):
    """What arrived is not what its sender announced."""
