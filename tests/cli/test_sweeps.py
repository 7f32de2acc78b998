"""Running variations of a job, comparing them, and looking inside one."""

import asyncio
import csv
import io
import json
import re

import pytest

import farshore
from tests.support.command import launch
from tests.support.edge import FEDERATED_JOB
from tests.support.learning import model_bytes
from tests.support.sweep import ODD_NAME, start_sweep


def line_of(text, start):
    return re.split(r"\s{3,}", next(e for e in text.splitlines() if e.startswith(start)))[1:]


async def runs_are_compared(cli, session, manifest):
    await cli.out("run", manifest)
    changes = "--set=hyperparams.lr=0.25", "--set=experimentId==1+1"
    await cli.out("run", manifest, "--name=slow", *changes)
    run = await asyncio.to_thread(
        lambda: session.submit(manifest, name="wild", set={"hyperparams.lr": 2.5}).wait()
    )

    text = await cli.out("compare", "base", "slow", "wild")
    assert line_of(text, "hyperparams.lr") == ["0.5", "0.25", "2.5"]
    assert line_of(text, "accuracy, last") == ["0.875", "0.5781", "-2.375"]
    assert line_of(text, "loss, best") == ["0.125 (round 3)", "0.4219 (round 3)", "1.5 (round 1)"]
    assert "rounds.total" not in text
    assert text.endswith("Best last accuracy: base, with 0.875\n")
    assert set(re.findall("[ABC]", text.partition("by round")[2].partition("Best")[0])) == {*"ABC"}
    assert "they have accuracy, loss" in (await cli("compare", "base", "--metric=acc")).err

    rows = list(csv.DictReader(io.StringIO(await cli.out("compare", "slow", "wild", "-o", "csv"))))
    assert (rows[0]["spec.experimentId"], rows[1]["last.accuracy"]) == ("'=1+1", "-2.375")

    found = await asyncio.to_thread(session.compare, "base", "slow", run)
    with pytest.raises(farshore.FarshoreError, match="each run as an argument"):
        session.compare(["base", "slow"])
    printed = json.loads(await cli.out("compare", "base", "slow", "wild", "-o", "json"))
    assert printed == {"runs": found.runs, "rounds": found.rounds}
    assert [e["accuracy"] for e in found.rounds if e["run"] == "base"] == [0.5, 0.75, 0.875]
    base, size = found.runs[0], len(model_bytes(w=[0]))
    assert 9 * size <= base["bytesToDevices"] < base["bytesFromDevices"] < 9 * (size + 400)
    assert base["seconds"] >= 0.9


async def the_slow_device_is_found(cli, session):
    rows = json.loads(await cli.out("metrics", "base", "--by-device", "-o", "json"))
    keys = "samples", "trainLoss", f"train.{ODD_NAME}", "eval.f1", "accuracy"
    own = [[row[key] for key in keys] for row in rows]
    assert own == [[10 * n, n, -n, n, 0.875] for n in (1, 2, 3)]
    assert rows[1]["trainSeconds"] >= 0.3
    assert rows == await asyncio.to_thread(lambda: session.get("base").devices())
    slowest = max(rows, key=lambda row: row["totalSeconds"])["device"]
    assert (await cli("metrics", "base", "--by-device")).err.startswith(f"Slowest: {slowest}")
    header = next(csv.reader(io.StringIO(await cli.out("metrics", "base", "--by-device", "-ocsv"))))
    assert f"train.{ODD_NAME}" in header


async def a_device_that_rounds_leave_behind_is_named(cli, manifest):
    stuck = "--set=hyperparams.pause=600", "--set=rounds.total=1"
    for name, closing in {
        "first-two": ["--set=kOfN=2"],
        "timed": ["--set=minUpdates=2", "--set=timeoutSeconds=3"],
    }.items():
        await cli.out("run", manifest, f"--name={name}", *stuck, *closing)
        late, slowest = (await cli("metrics", name, "--by-device")).err.splitlines()
        assert late == "Too late for rounds: agent-2 (1 of 1)"
        assert slowest.startswith("Slowest when in time: agent-")


async def privacy_withholds_what_devices_report(cli, manifest):
    private = "--set=privacy.differential={noiseMultiplier: 0.01, clipNorm: 1, delta: 1e-5}"
    await cli.out("run", manifest, "--name=private", private, "--set=rounds.total=1")
    done = await cli("metrics", "private", "--by-device", "-o", "json")
    assert "spec.privacy withholds" in done.err
    for row in json.loads(done.out):
        assert (row["samples"], list(row)[-1], row["rounds"]) == (None, "sendSeconds", 1)


async def logs_come_live_from_devices_that_share_them(edge, cli, manifest):
    await cli.out("run", manifest, "-d", "--name=held", "--set=hyperparams.hold=2")
    process = await launch("logs", *cli.flags, "held", "--device=agent-1", "-f", **cli.env)
    await process.stdout.readuntil(b"--- round 2, train\n\\x1b[2Jstep of 0.5 in round 2\n")
    assert (await edge.kube.get(FEDERATED_JOB, "held")).status.completed_rounds == 1
    (manifest.parent / "gate").touch()
    rest, _ = await process.communicate()
    assert (process.returncode, rest.count(b"step of")) == (0, 1)

    all_fail = "--set=hyperparams.lr=0", "--set=kOfN=1"  # Or the first to fail stops the others.
    assert (await cli("run", manifest, "--name=bad", *all_fail)).code == 1
    text = await cli.out("logs", "bad", "--device=agent-1")
    assert re.search(r'(?s)Traceback.*trainer.py", line \d+.*the rate must be positive', text)
    assert "step of 0.5" not in text
    assert "farshore run --replace" in (await cli.why("bad"))[2]
    assert "No round of bad has finished" in (await cli("metrics", "bad", "--by-device")).err
    assert (
        await cli.out("logs", "base", "--device=agent-2", "--tail=1") == "--- round 3, evaluate\n"
    )
    assert "step of" not in edge.operator.log
    assert "--device NAME prints it" in (await cli("logs", "bad")).err

    causes = {"agent-3": "does not share its logs", "ghost": "which has agent-1, agent-2"}
    for device, cause in causes.items():
        done = await cli("logs", "bad", f"--device={device}")
        assert (done.code, done.out, cause in done.err) == (1, "", True), done.err
    edge.supervisor.stop("agent-2")
    assert re.search("not connected|not answer", (await cli("logs", "bad", "--device=agent-2")).err)


@pytest.mark.timeout(400)
async def test_a_researcher_finds_the_best_run_and_the_slow_device(local, edge, cli, tmp_path):
    manifest = await start_sweep(edge, tmp_path)
    kubeconfig = local.control_plane.kubeconfig
    session = farshore.connect(namespace=edge.kube.namespace, kubeconfig=kubeconfig)
    await runs_are_compared(cli, session, manifest)
    await the_slow_device_is_found(cli, session)
    await a_device_that_rounds_leave_behind_is_named(cli, manifest)
    await privacy_withholds_what_devices_report(cli, manifest)
    await logs_come_live_from_devices_that_share_them(edge, cli, manifest)
