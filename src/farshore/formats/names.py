"""Orders names as people expect."""

import re


def in_natural_order(name: str) -> str:
    """Return a sort key with which round-2 comes before round-10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name)
