"""Formats a federated job's progress for people to read."""

import math
from collections.abc import Sequence

from farshore.core.errors import counted, shorten
from farshore.domains.edge.learning.api.results import RoundRecord
from farshore.domains.edge.learning.plans.metrics import column, extra_metrics, figures
from farshore.formats.charts import chart


def describe_round(record: RoundRecord) -> str:
    parts = [f"{counted(record.participants, 'update')} in {record.duration_seconds:.2f}s"]
    if record.accuracy is not None:
        parts.append(f"accuracy {record.accuracy:.1%}")
    if record.loss is not None:
        parts.append(f"loss {record.loss:.4g}")
    elif record.train_loss is not None:
        parts.append(f"training loss {record.train_loss:.4g}")
    for each in extra_metrics(record):
        parts.append(f"{column(each)} {math.nan if each.value is None else each.value:.4g}")
    if record.mean_staleness:
        parts.append(f"mean staleness {record.mean_staleness:g}")
    if record.stale_updates:
        parts.append(f"{record.stale_updates} dropped as stale")
    if left_out := record.not_aggregated or record.left_out:
        parts.append(f"left out {shorten(left_out, 300)}")
    if partial := next((each for each in record.metrics if each.left_out), None):
        parts.append(f"no {column(partial)} from {partial.left_out}")
    if record.not_evaluated and not record.evaluation_error:
        parts.append(f"not evaluated on {shorten(record.not_evaluated, 300)}")
    if record.evaluation_error:
        parts.append(f"evaluations: {record.evaluation_error}")
    return ", ".join(parts)


def plot(records: Sequence[RoundRecord]) -> str:
    """Plot the most informative metric by round. The plot is empty if there is none."""
    rows = [figures(each) for each in records]
    others = [
        (name := column(each), name, ".4g") for r in records[-1:] for each in extra_metrics(r)
    ]
    for title, key, style in (
        ("Accuracy", "accuracy", ".1%"),
        ("Loss", "loss", ".4g"),
        ("Training loss", "trainLoss", ".4g"),
        *others,
    ):
        points = [(int(row["round"]), row[key]) for row in rows if key in row]
        if len(points) > 1:
            return f"{title} by round\n{chart({'*': points}, style)}"
    return ""
