"""Averages the metrics that devices report, and names the columns that show them."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from farshore.core.errors import shorten, some_of
from farshore.domains.edge.learning.api.results import Metric, RoundRecord, RunWarning, Stage
from farshore.domains.edge.learning.api.spec import Aggregator

MOST_METRICS = 64
"""The limit for each stage of a round."""
LONGEST_NAME = 64
_MOST_REPORTED = 1000
_MOST_BY_DEVICE = 16

DeviceMetrics = Mapping[str, Mapping[str, float]]
"""For each device, its values by column."""

# These metrics have fields and columns of their own.
_OWN_COLUMNS = {
    ("evaluate", "accuracy"): "accuracy",
    ("evaluate", "loss"): "loss",
    ("train", "loss"): "trainLoss",
}


@dataclass(frozen=True)
class Report:
    """What one device reported in one stage of a round."""

    device: str
    samples: int
    metrics: Mapping[str, float]

    @classmethod
    def of(cls, device: str, samples: int, metrics: Mapping[str, float]) -> "Report":
        """Bound the memory that one device's metrics can take."""
        kept = [*list(metrics)[:_MOST_REPORTED], *(metrics.keys() & {"loss", "accuracy"})]
        return cls(device, samples, {name[: LONGEST_NAME + 1]: metrics[name] for name in kept})


def summarize(
    stage: Stage, reports: Sequence[Report], aggregator: Aggregator
) -> tuple[list[Metric], list[RunWarning]]:
    """Return each metric's mean, weighted by samples, and a warning if any is over the limits."""
    counts = Counter(name for each in reports for name in each.metrics)
    valid = [name for name in counts if 0 < len(name) <= LONGEST_NAME and name.isprintable()]
    # If there are too many, keep the usual two and then those that most devices report.
    ranked = sorted(valid, key=lambda name: (name not in ("loss", "accuracy"), -counts[name]))
    kept = set(ranked[:MOST_METRICS])
    metrics = [_mean(stage, name, reports, aggregator) for name in valid if name in kept]
    if not (dropped := [ascii(name) for name in counts if name not in kept]):
        return metrics, []
    message = (
        f"{stage} returned metrics that were dropped: {shorten(some_of(dropped, 3), 250)}. "
        f"The limit is {MOST_METRICS} metrics, with names of {LONGEST_NAME} printable characters"
    )
    return metrics, [RunWarning(f"{stage.title()}MetricsDropped", message)]


def column(metric: Metric) -> str:
    """The prefix keeps a user's names apart from our own columns, and from spreadsheet formulas."""
    prefix = "eval" if metric.stage == "evaluate" else "train"
    return _OWN_COLUMNS.get((metric.stage, metric.name), f"{prefix}.{metric.name}")


def by_device(reports: Sequence[Report], means: Sequence[Metric]) -> DeviceMetrics:
    """Return each device's own values of the first few metrics, which are of one stage."""
    kept = sorted(means, key=lambda each: (each.stage, each.name) not in _OWN_COLUMNS)
    return {
        report.device: {
            column(each): value
            for each in kept[:_MOST_BY_DEVICE]
            if not math.isnan(value := report.metrics.get(each.name, math.nan))
        }
        for report in reports
    }


def extra_metrics(record: RoundRecord) -> list[Metric]:
    """Return the metrics that have no field of their own."""
    return [each for each in record.metrics if (each.stage, each.name) not in _OWN_COLUMNS]


def figures(record: RoundRecord) -> dict[str, float]:
    """Return a round's numbers as one row, with the devices and samples behind each metric.

    The three usual figures get those counts only if they leave a device out.
    """
    row: dict[str, float | None] = {
        "round": record.round,
        "accuracy": record.accuracy,
        "loss": record.loss,
        "trainLoss": record.train_loss,
    }
    row |= {column(each): each.value for each in extra_metrics(record)}
    for each in record.metrics:
        if each.devices != record.participants or (each.stage, each.name) not in _OWN_COLUMNS:
            row |= coverage(each)
    return {name: value for name, value in row.items() if value is not None}


def coverage(metric: Metric) -> dict[str, float]:
    name = column(metric)
    return {f"devices.{name}": metric.devices, f"samples.{name}": metric.samples}


def _mean(stage: Stage, name: str, reports: Sequence[Report], aggregator: Aggregator) -> Metric:
    counted = [each for each in reports if not math.isnan(each.metrics.get(name, math.nan))]
    left_out = [each for each in reports if math.isnan(each.metrics.get(name, math.nan))]
    weights = [aggregator.weight(each.samples) for each in counted]
    total = math.fsum(w * each.metrics[name] for w, each in zip(weights, counted, strict=True))
    return Metric(
        stage=stage,
        name=name,
        value=float(f"{total / sum(weights):.12g}") if counted else None,
        devices=len(counted),
        samples=sum(each.samples for each in counted),
        left_out=shorten(some_of([each.device for each in left_out]), 200) or None,
    )
