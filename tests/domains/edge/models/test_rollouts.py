"""Rollouts to real agents."""

import json

from farshore.domains.edge.models.api import ROLLOUT
from farshore.models.api import MODEL
from tests.support import guests
from tests.support.learning import model_bytes
from tests.support.lifecycles import JUDGE
from tests.support.mqtt import launch_agent
from tests.support.waiting import eventually

HOOK = (
    """--on-model=sh -c 'echo "$FARSHORE_MODEL_VERSION" >> seen-{name}; test ! -e refuse-{name}'"""
)
GOOD, BETTER, BAD = (model_bytes(w=[each]) for each in (0.8, 0.9, 0.1))


def flags(name):
    return ["--trainer=judge:evaluate", HOOK.format(name=name)]


def held(folder):
    files = folder.glob("state/**/models/net.safetensors")
    return {each.parents[1].name[-7:]: each.read_bytes() for each in files}


def seen(folder):
    return sorted("".join(each.read_text().split()) for each in folder.glob("seen-*"))


async def publish(edge, content):
    await edge.kube.patch(MODEL, "net", {"spec": {"source": await edge.upload(content)}})


async def until(edge, phase, version):
    def holds(rollout):
        pin = rollout.status.rejected or rollout.status.stable
        return rollout.status.phase == phase and pin and pin.version == version

    return (await edge.kube.until(ROLLOUT, "fleet", holds)).status


async def test_a_bad_version_reaches_only_the_canary_and_a_good_one_everybody(edge, cli, tmp_path):
    (tmp_path / "judge.py").write_text(JUDGE)
    await edge.start_with_endpoint()
    names = await edge.agents(3, flags)
    await edge.stock()
    (tmp_path / "first.safetensors").write_bytes(GOOD)
    steps = [{"share": "10%", "gate": {"metric": "accuracy", "maxDrop": 0.05}}]
    manifests = [
        ROLLOUT.manifest(edge.kube.key("fleet"), spec={"model": "net", "steps": steps}),
        MODEL.manifest(edge.kube.key("net"), spec={"source": "first.safetensors"}),
    ]
    (tmp_path / "all.yaml").write_text("\n---\n".join(map(json.dumps, manifests)))
    done = await cli("run", tmp_path / "all.yaml")
    assert (done.code, held(tmp_path)) == (0, dict.fromkeys(names, GOOD)), done
    assert "1 devices need an agent of this release" in done.out + done.err
    await edge.task(module=guests.PRINT_NET, on="agent-1")
    assert '"w":{"dtype":"F32"' in (await edge.ended()).results

    await publish(edge, BAD)
    status = await until(edge, "RolledBack", 2)
    assert (held(tmp_path), seen(tmp_path)) == (dict.fromkeys(names, GOOD), ["1", "1", "121"])
    assert status.devices.by_version == {"1": 3, "none": 1}
    assert (await cli.why("fleet"))[1] == (
        "net@2 is rolled back to net@1, because accuracy was 0.1 on 1 of the canaries, "
        "against the old version's 0.8"
    )
    old, _, new = (await cli.out("tree", "model/net")).partition("version 2")
    assert ("fleet  Kept  on 3 of 4" in old, "fleet  RolledBack" in new) == (True, True)

    # A device that is away catches up, and a pause holds everything.
    away = next(name for name in names if name not in status.canaries)
    edge.supervisor.stop(away)
    await cli.out("suspend", "fleet")
    await publish(edge, BETTER)
    await edge.kube.until_phase(ROLLOUT, "fleet", "Paused")
    assert BETTER not in held(tmp_path).values()
    await cli.out("resume", "fleet")
    assert (await until(edge, "Completed", 3)).devices.away == 1
    launch_agent(edge.supervisor, edge.broker, away, *flags(away))
    await eventually(lambda: held(tmp_path) == dict.fromkeys(names, BETTER))
    await edge.kube.until(ROLLOUT, "fleet", lambda it: it.status.devices.by_version.get("3") == 3)
    assert "on 3 of 4 devices" in await cli.out("tree", "model/net")

    assert (await cli("model", "undo", "fleet")).code == 0
    await until(edge, "RolledBack", 3)
    assert held(tmp_path) == dict.fromkeys(names, GOOD)
    (tmp_path / f"refuse-{away}").touch()
    await cli.out("retry", "fleet")
    await until(edge, "Degraded", 3)
    assert "its --on-model hook exited with 1" in (await cli.why("fleet"))[1]
    assert held(tmp_path) == dict.fromkeys(names, BETTER) | {away: GOOD}
