"""Reads names as people do: their order, and what a metric's name says of its values."""

import re

_COST = re.compile(
    r"loss|error|perplexity|(?<![a-z])(err|r?mse|mae|mape|nll|ppl|wer|cer)(?![a-z])", re.IGNORECASE
)


def in_natural_order(name: str) -> str:
    """Return a sort key with which round-2 comes before round-10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name)


def lower_is_better(metric: str) -> bool:
    """Tell from a metric's name, in which a capital may start a word, as in valMse."""
    return bool(_COST.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", metric)))


def strategy_name(algorithm: str) -> str:
    """Return the usual spelling of an aggregation algorithm: Trimmed_Mean is trimmed-mean."""
    return algorithm.lower().replace("_", "-")
