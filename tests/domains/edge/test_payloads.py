"""The payload store as users reach it, in a folder and on a real S3 server."""

import aiohttp
import pytest
import yaml

from farshore.artifacts.collector import Collector
from farshore.artifacts.errors import Missing, StoreError
from farshore.artifacts.refs import Ref
from farshore.artifacts.store import Store
from farshore.artifacts.tickets import TICKET, TICKET_LABEL, ticket_name
from farshore.artifacts.uploads import Uploads
from farshore.core.errors import FarshoreError
from farshore.domains.edge.learning.views.local_files import attach_model_and_guest
from farshore.kube.objects import Key
from tests.support import guests
from tests.support.command import farshore
from tests.support.edge import FEDERATED_JOB, JOB, task_spec
from tests.support.learning import federated_spec, guest_json, model_bytes
from tests.support.s3 import start_s3
from tests.support.waiting import eventually


async def test_run_uploads_a_large_module_passes_a_large_result_on_and_prints_it(
    edge, local, tmp_path
):
    await edge.start_with_endpoint()
    await edge.agent()
    (tmp_path / "env.wasm").write_bytes(guests.padded(guests.PRINT_ENV, 900_000))
    (tmp_path / "flood.wasm").write_bytes(guests.MANY_ZEROS)
    steps = [
        {"name": "a", "file": "flood.wasm"},
        {"name": "b", "file": "env.wasm", "dependsOn": ["a"], "env": {"A": "$(tasks.a.results)!"}},
    ]
    job = JOB.manifest(Key(edge.kube.namespace, "job"), spec={"name": "job", "tasks": steps})
    (tmp_path / "job.yaml").write_text(yaml.safe_dump(job))

    done = await farshore("run", tmp_path / "job.yaml", KUBECONFIG=local.control_plane.kubeconfig)
    assert done.code == 0, done.err
    assert f"job/a: {'0' * 200_000}\n" in done.out
    assert f"A={'0' * 200_000}!" in done.out
    status = await edge.ended("job-a")
    assert (status.results, bool(Ref.parse(status.results_ref))) == (None, True)
    assert await edge.kube.list(TICKET) == []

    await edge.kube.delete(JOB, "job")
    store = Store(str(tmp_path / "payloads"))
    await eventually(store.entries, lambda left: {each.ref.owner for each in left} == {"uploaded"})


async def test_the_endpoint_takes_only_a_ticket_of_the_same_namespace(edge):
    await edge.start_with_endpoint()
    path = (await edge.upload(b"secret")).removeprefix("farshore://")
    ticket = await edge.kube.create(
        TICKET, ticket_name("mine"), metadata={"labels": {TICKET_LABEL: ""}}
    )
    await edge.kube.until(TICKET, ticket.name, lambda each: each.metadata.annotations)

    async def status(token, method="GET", namespace=edge.kube.namespace, path=path, data=None):
        url = f"http://{edge.endpoint}/payloads/{namespace}/{path}"
        headers = {"Authorization": f"Bearer {token}"}
        async with aiohttp.request(method, url, headers=headers, data=data) as response:
            return response.status

    assert await status("mine") == 200
    assert [await status(""), await status("guess"), await status("mine", namespace="default")] == [
        401
    ] * 3
    assert await status("mine", "PUT", data=b"something else") == 400
    assert (
        await status("mine", "PUT", path=path.replace("uploaded", "pulled"), data=b"secret") == 403
    )
    assert await status("mine", path="..%2F..%2Fv1-signing-key") == 404


async def test_without_an_endpoint_the_flag_is_named_and_a_missing_payload_fails_its_task(edge):
    await edge.start()
    with pytest.raises(FarshoreError, match="--payload-bind-address"):
        await edge.upload(b"x")
    await edge.stock()
    await edge.kube.create(
        JOB,
        "j",
        spec={
            "name": "j",
            "tasks": [task_spec("a", imageUrl=f"farshore://uploaded/sha256:{'0' * 64}")],
        },
    )
    assert "is not in the payload store" in (await edge.ended("j-a")).error


async def test_models_live_in_s3_and_go_with_their_job_unless_retained(edge, monkeypatch):
    variables = await start_s3(edge.supervisor)
    edge.operator.env |= variables
    await edge.start_with_endpoint("--payload-store=s3://models/team")
    device = await edge.stock()
    start = {
        "modelRef": await edge.upload(model_bytes(w=[0, 0])),
        "taskWasmImage": await edge.upload(guests.ADD),
    }
    refs = {}
    for count, (name, retain) in enumerate({"brief": False, "kept": True}.items(), start=1):
        await edge.kube.create(
            FEDERATED_JOB, name, spec=federated_spec(retainModel=retain, **start)
        )
        await device.train(
            await device.until_start(count=count), lambda env, n=count: guest_json(w=[n, 2])
        )
        refs[name] = (await edge.ended(name, FEDERATED_JOB)).aggregated_model_ref
        assert await edge.download(refs[name]) == model_bytes(w=[count, 2])
        await edge.kube.delete(FEDERATED_JOB, name)

    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    store = Store("s3://models/team")
    await eventually(
        store.entries, lambda left: {e.ref.owner for e in left} == {"uploaded", "retained"}
    )
    assert await edge.download(refs["kept"]) == model_bytes(w=[2, 2])
    module = await store.open(edge.kube.namespace, Ref.parse(start["taskWasmImage"]))
    assert module.read(1, 3) == b"asm"

    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong-SECRET")
    with pytest.raises(StoreError) as raised:
        await Store("s3://models/team").get(edge.kube.namespace, Ref.parse(refs["kept"]))
    assert "SECRET" not in str(raised.value)


async def test_a_damaged_payload_is_not_handed_out(tmp_path):
    store = Store(str(tmp_path))
    ref = await store.put("ns", "owner", b"whole")
    (path,) = tmp_path.glob("v1/ns/owner/sha256-*")
    path.write_bytes(b"torn")
    with pytest.raises(Missing, match="damaged"):
        await store.get("ns", ref)


async def sweep(store):
    await Collector(store, Uploads(store), "", set).sweep()


async def test_another_clusters_payloads_are_not_swept(tmp_path):
    await Store(str(tmp_path), "theirs").put("ns", "their-task", b"result")
    with pytest.raises(StoreError, match="another cluster"):
        await sweep(Store(str(tmp_path), "ours"))
    await sweep(store := Store(str(tmp_path), "theirs"))
    assert await store.entries() == []


def test_a_model_file_of_another_format_is_not_mistaken_for_a_name(tmp_path):
    (tmp_path / "init.pt").touch()
    with pytest.raises(FarshoreError, match=r"init\.pt: it is a pickle.*Convert it"):
        attach_model_and_guest({"spec": {"modelRef": "init.pt"}}, tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("m.safetensors", b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        ("m.safetensors", b"PK\x03\x04" + bytes(100), "torch.save"),
        ("m.safetensors.index.json", b'{"weight_map": {}}', "lists shards"),
    ],
)
def test_files_that_only_look_like_models_are_named(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(FarshoreError, match=cause):
        attach_model_and_guest({"spec": {"modelRef": name}}, tmp_path)


def test_s3_without_credentials_is_refused(monkeypatch):
    monkeypatch.setattr("os.environ", {})
    with pytest.raises(FarshoreError, match="AWS_ACCESS_KEY_ID"):
        Store("s3://models")
