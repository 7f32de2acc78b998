"""What a pod on the local node can do."""

import pytest

from farshore.core.errors import FarshoreError
from farshore.host.node.addresses import Place
from farshore.host.node.images import venv_image
from farshore.host.node.node import Node
from farshore.host.node.requirements import require_node_support
from farshore.kube.kinds import SERVICE_ACCOUNT
from farshore.kube.objects import Key, Kind, Object
from farshore.local.nodes import FARSHORE_IMAGE
from tests.support.node import POD, local, on_node, run_pod  # noqa: F401

pytestmark = on_node

NODE = Kind("v1", "Node", "nodes", Object, namespaced=False)
SERVICE = Kind("v1", "Service", "services", Object)

LOOK_AROUND = """
import os, socket, ssl, urllib.request
import farshore

account = "/var/run/secrets/kubernetes.io/serviceaccount/"
request = urllib.request.Request("https://kubernetes.default.svc/api")
request.add_header("Authorization", "Bearer " + open(account + "token").read())
tls = ssl.create_default_context(cafile=account + "ca.crt")
print("api", urllib.request.urlopen(request, context=tls).status)

broker = socket.create_connection(("mqtt.farshore.svc", 1883))
broker.sendall(b"\\x10\\x0d\\x00\\x04MQTT\\x04\\x02\\x00\\x3c\\x00\\x01x")
print("broker", broker.recv(4).hex())

print("writable", [os.access(each, os.W_OK) for each in (farshore.__file__, "/usr/bin", "/tmp")])
"""

FETCH = """
import time, urllib.request
while True:
    try:
        print(urllib.request.urlopen("http://web", timeout=2).status)
        break
    except OSError:
        time.sleep(0.2)
"""


async def test_a_pod_reaches_the_api_and_the_broker_and_cannot_change_its_venv(kube):
    assert (await run_pod(kube, "look", "python", "-c", LOOK_AROUND)).splitlines() == [
        "api 200",
        "broker 20020005",  # It refuses a client without a password.
        "writable [False, False, True]",
    ]


async def test_a_pod_on_a_second_node_reaches_a_service_on_the_first(kube, local):  # noqa: F811
    await kube.until(SERVICE_ACCOUNT, "default", bool)
    server = {"name": "web", "image": FARSHORE_IMAGE, "command": ["python", "-m", "http.server"]}
    spec = {"nodeName": "node-1", "containers": [server], "terminationGracePeriodSeconds": 0}
    await kube.create(POD, "web", metadata={"labels": {"app": "web"}}, spec=spec)
    ports = [{"port": 80, "targetPort": 8000}]
    await kube.create(SERVICE, "web", spec={"selector": {"app": "web"}, "ports": ports})

    second = Node(local.supervisor, "second")
    try:
        images = await local.nodes.images()
        await second.start(
            Place(2), local.control_plane.authority, local.state.ports["api"], images
        )
        assert await run_pod(kube, "fetch", "python", "-c", FETCH, nodeName="second") == "200\n"
    finally:
        second.remove()
        if registered := await kube.client.get(NODE, Key("", "second")):
            await kube.client.delete(NODE, registered)
        await kube.delete(POD, "web")


def test_missing_packages_are_named_with_the_command_that_installs_them(monkeypatch):
    monkeypatch.setattr("os.geteuid", lambda: 0)
    monkeypatch.setattr("shutil.which", lambda name: name not in ("runc", "ip"))
    with pytest.raises(FarshoreError, match=r"apt-get install .*iproute2 runc$"):
        require_node_support()


def test_a_folder_that_is_no_venv_is_refused(tmp_path):
    with pytest.raises(FarshoreError, match=f"{tmp_path} is not a working venv"):
        venv_image("localhost/x:venv", tmp_path / "bin/python")
