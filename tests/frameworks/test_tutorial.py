"""The tutorial, by the commands on its page."""

import re
import shlex

from farshore.host.processes import Program, free_ports
from tests.e2e.test_local_cluster import home, reader  # noqa: F401
from tests.support.manual import ROOT, SCRIPTS, block
from tests.support.waiting import eventually

PAGE = "docs/tutorial.md"
JOB = "examples/tutorial/job.yaml"


async def test_the_pytorch_tutorial(reader, home, venv, supervisor):  # noqa: F811
    assert block(PAGE, language="yaml") == (ROOT / JOB).read_text()
    packages = next(venv("pytorch").parents[1].glob("lib/*/site-packages"))
    (reader.folder / JOB).write_text((ROOT / JOB).read_text().replace("total: 4", "total: 2"))
    reader.env["PYTHONPATH"] = str(packages)
    await reader.follow(PAGE, changes={"pip install '.[all]' torch mlxtend": ""})

    print(out := await reader.follow(PAGE, "3. Try three learning rates"))
    assert re.search(r"^hyperparams.lr +0.05 +0.002 +1$", out, re.M)
    assert re.search(r"^Best last accuracy: cnn, with 0.9\d*\nSaved cnn.safetensors", out, re.M)

    print(out := await reader.follow(PAGE, "4. Find a slow device, and a failure"))
    assert re.search(r"^device .* trainSeconds .* accuracy .* eval.top3", out, re.M)
    assert re.search(r"^Traceback.*trainer.py.*^ValueError: Invalid learning", out, re.M | re.S)

    address = {"192.0.2.10": f"127.0.0.1:{free_ports(1)[0]}"}
    printed = (await reader.follow(PAGE, "5. Add a real device", address)).splitlines()[-1]
    trust = (await reader.run(SCRIPTS / "farshore", "app", "key")).strip()
    data = shlex.quote(str(reader.folder / "examples/pytorch/data/agent-1"))
    command = ["bash", "-c", f"exec env {printed} --trust={trust} --data {data}"]
    supervisor.start(Program("pi", command, reader.env))
    listing = SCRIPTS / "farshore", "get", "devices"
    await eventually(lambda: reader.run(*listing), lambda text: re.search(r"pi +Running", text))
    script = re.findall(r"^```sh\n(.*?)^```", (ROOT / PAGE).read_text(), re.M | re.S)[-2]
    assert re.search(r"^pi +1.0 +2 ", await reader.run("bash", "-ec", script), re.M)

    kubeconfig = {"~/.kube/config": shlex.quote(str(home / "farshore/cluster/kubeconfig"))}
    assert "cnn-cluster Completed" in await reader.follow(PAGE, "6. Move to a cluster", kubeconfig)
