"""How long to wait before trying again."""

import random


def backoff(failures: int, *, first: float, limit: float) -> float:
    """Return the seconds to wait after some failures in a row: doubling, capped and jittered.

    The jitter keeps a fleet that failed together from coming back together.
    """
    return min(limit, first * 2.0 ** min(failures - 1, 32)) * random.uniform(0.75, 1)
