"""The tables on a federated job's page of the dashboard."""

from collections.abc import Sequence
from math import inf

from farshore.domains.edge.learning.api.job import FederatedJob
from farshore.domains.edge.learning.api.round import RoundPhase
from farshore.domains.edge.learning.group import Group
from farshore.domains.edge.learning.participation import Participation
from farshore.runtime.cluster import Cluster
from farshore.runtime.progress import Named, Table

_MOST_DEVICES = 50
_COLUMNS = {
    "Total": "totalSeconds",
    "Fetch": "fetchSeconds",
    "Train": "trainSeconds",
    "Send": "sendSeconds",
    "Rounds": "rounds",
    "Missed": "missed",
    "Late": "late",
    "Samples": "samples",
}


def job_tables(group: Group, job: FederatedJob, cluster: Cluster) -> Sequence[Table]:
    """The dashboard cannot read the payload store, so it sums the rounds that still exist."""
    sums = Participation()
    for each in sorted(cluster.cache(group.round).owned_by(job), key=lambda each: each.number):
        if each.status.phase is RoundPhase.COMPLETED:
            sums.add(each, ())
    # A device that answers too late has no times, and is slower than any that has.
    rows = sorted(sums.rows(), key=lambda row: (-row["late"], -(row["totalSeconds"] or inf)))
    cells: list[list[str | Named]] = [
        [Named("Proplet", row["device"]), *(_cell(row[key]) for key in _COLUMNS.values())]
        for row in rows[:_MOST_DEVICES]
    ]
    note = f"Mean seconds in the last {sums.rounds} rounds. `farshore metrics --by-device` has all"
    return [Table("Devices, slowest first", ["Device", *_COLUMNS], cells, note)]


def _cell(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}" if isinstance(value, float) else str(value)
