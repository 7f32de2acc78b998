"""The privacy that rounds of the sampled Gaussian mechanism spend, by Rényi accounting.

See Mironov, Talwar and Zhang, 2019, for one round, and Balle et al., 2020, for the conversion.
"""

import functools
import math
from collections.abc import Iterable
from typing import NamedTuple

_ORDERS = range(2, 257)


class Spending(NamedTuple):
    noise_multiplier: float
    sampling_rate: float
    rounds: int


def epsilon(spendings: Iterable[Spending], delta: float) -> float:
    """Return an upper bound on epsilon, for adding or removing all of one device's data."""
    curves = [(n, _divergences(noise, rate)) for noise, rate, n in spendings if n]
    if not curves:
        return 0.0
    bounds = (
        sum(rounds * curve[place] for rounds, curve in curves)
        + math.log1p(-1 / order)
        - math.log(delta * order) / (order - 1)
        for place, order in enumerate(_ORDERS)
    )
    return max(0.0, min(bounds))


@functools.lru_cache(maxsize=256)
def _divergences(noise: float, rate: float) -> list[float]:
    if rate == 1:
        return [order / (2 * noise**2) for order in _ORDERS]
    log_factorials = [math.lgamma(n + 1) for n in range(_ORDERS.stop)]

    def divergence(order: int) -> float:
        terms = [
            log_factorials[order]
            - log_factorials[k]
            - log_factorials[order - k]
            + k * math.log(rate)
            + (order - k) * math.log1p(-rate)
            + (k * k - k) / (2 * noise**2)
            for k in range(order + 1)
        ]
        peak = max(terms)
        return (peak + math.log(math.fsum(math.exp(each - peak) for each in terms))) / (order - 1)

    return [max(0.0, divergence(order)) for order in _ORDERS]
