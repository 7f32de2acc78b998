"""A stock proplet is given no round that it could not answer."""

from tests.support import guests
from tests.support.edge import FEDERATED_JOB
from tests.support.learning import federated_spec, model_bytes


async def test_a_model_that_cannot_come_back_fails_before_the_device_is_asked(edge):
    await edge.start_with_endpoint()
    device = await edge.stock()
    guest, model = await edge.upload(guests.ADD), await edge.upload(model_bytes(w=[0] * 300_000))
    await edge.kube.create(
        FEDERATED_JOB, "job", spec=federated_spec(taskWasmImage=guest, modelRef=model)
    )
    verdict = (await edge.ended("job", FEDERATED_JOB)).condition("Ready")
    assert "1 MiB of a guest's stdout and 10 MiB in one MQTT packet" in verdict.message
    assert device.starts == []
