"""Metrics, and how much of them a job's status keeps."""

import math

import msgspec
import pytest
from msgspec.structs import replace

from farshore.domains.edge.learning.api.job import FederatedJob
from farshore.domains.edge.learning.api.results import RoundRecord
from farshore.domains.edge.learning.api.spec import Aggregator
from farshore.domains.edge.learning.plans.metrics import Report, figures, summarize
from farshore.domains.edge.learning.plans.records import due_for_archive, name_list, with_archived
from tests.support.learning import federated_spec
from tests.support.plans import build


def test_a_metric_is_weighted_by_samples_and_says_whom_it_covers():
    reports = [
        Report("a", 30, {"dice": 0.5, "lr": 1e-9, "auc": math.nan}),
        Report("b", 10, {"dice": 1, "auc": math.nan}),
    ]
    metrics, warnings = summarize("evaluate", reports, Aggregator())
    assert [(m.name, m.value, m.devices, m.samples, m.left_out) for m in metrics] == [
        ("dice", 0.625, 2, 40, None),
        ("lr", 1e-9, 1, 30, "b"),
        ("auc", None, 0, 0, "a, b"),
    ]
    assert warnings == []
    assert summarize("train", reports, Aggregator(max_samples=10))[0][0].value == 0.75


def test_past_the_limits_the_usual_and_the_shared_metrics_are_kept():
    flood = {f"m{number}": 1 for number in range(5000)} | {"loss": 2}
    odd = {"x" * 65: 1, "a\x1b": 1, "\ud800": 1, "m900": 1}
    reports = [Report.of("a", 1, flood), Report.of("b", 1, odd)]
    metrics, (warning,) = summarize("train", reports, Aggregator())
    assert len(metrics) == 64
    assert {"loss", "m900"} <= {each.name for each in metrics}
    assert "The limit is 64 metrics" in warning.message


def test_no_name_of_a_metric_collides_with_a_column():
    names = ["round", "samples", "trainLoss", "loss", "devices.loss", "eval.round", "=1+1"]
    reports = [Report("a", 7, dict.fromkeys(names, 0.5))]
    metrics = [
        m for stage in ("train", "evaluate") for m in summarize(stage, reports, Aggregator())[0]
    ]
    given = {"round": 3, "participants": 2, "samples": 7, "duration_seconds": 1}
    row = figures(RoundRecord(**given, loss=0.5, train_loss=0.5, metrics=tuple(metrics)))
    assert (row["round"], len(row)) == (3, 1 + 3 * len(metrics))
    assert all(name[0].isalpha() for name in row)


@pytest.mark.parametrize(("count", "limit"), [(4, 400_000), (64, 500_000)])
def test_the_status_of_a_thousand_troubled_rounds_is_a_third_of_etcds_limit(count, limit):
    devices = [f"{number:063}" for number in range(1000)]
    numbers = {f"{number:064}": 1 / 3 for number in range(count)}
    reports = [Report(name, 10**6, {} if at else numbers) for at, name in enumerate(devices[:20])]
    metrics = [
        m for stage in ("train", "evaluate") for m in summarize(stage, reports, Aggregator())[0]
    ]
    record = RoundRecord(
        round=1,
        participants=1000,
        samples=10**9,
        duration_seconds=123.456,
        **dict.fromkeys(["loss", "accuracy", "train_loss"], 0.123456),
        **dict.fromkeys(["not_evaluated", "not_aggregated"], name_list(devices)),
        left_out="x" * 300,
        evaluation_error="999 of 1000 failed; " + "x" * 280,
        metrics=tuple(metrics),
    )
    job, archived = build(FederatedJob, "j", spec=federated_spec()), []
    for number in range(1, 1001):
        while archive := due_for_archive(job):
            archived += archive.records
            job = replace(job, status=with_archived(job.status, archive, "r" * 120))
        rounds = (*job.status.rounds, replace(record, round=number))
        job = replace(job, status=replace(job.status, rounds=rounds))
    assert len(msgspec.json.encode(job.status)) < limit
    whole = [*archived, *job.status.rounds[job.status.archived_rounds :]]
    assert whole == [replace(record, round=number) for number in range(1, 1001)]
