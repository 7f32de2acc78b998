"""A real S3 server."""

import json
from functools import partial

import aiohttp

from farshore.host.processes import Program, free_ports
from farshore.host.tools import Tool, provide

SEAWEED = Tool("weed", "seaweedfs", "4.18")


async def start_s3(supervisor):
    """Returns the variables that lead a client to it."""
    names = ["master", "volume", "filer", "s3"]
    ports = dict(zip([*names, *(f"{name}.grpc" for name in names)], free_ports(8), strict=True))
    login = {"accessKey": "test", "secretKey": "test-secret"}
    identities = [
        {"name": "test", "credentials": [login], "actions": ["Admin", "Read", "Write", "List"]}
    ]
    (supervisor.folder / "s3.json").write_text(json.dumps({"identities": identities}))
    flags = [
        *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-dir=.", "-master.telemetry=false"),
        *("-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-master.volumeSizeLimitMB=64"),
        *("-volume.max=32", "-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"),
        *("-master.peers=none", "-volume.preStopSeconds=0"),
        *(f"-{name}.port={ports[name]}" for name in names),
        *(f"-{name}.port.grpc={ports[f'{name}.grpc']}" for name in names),
    ]
    supervisor.start(Program("weed", [(await provide([SEAWEED]))[SEAWEED], "server", *flags]))

    async def answers(method, url):
        try:
            async with aiohttp.request(method, url, skip_auto_headers=["Content-Type"]) as response:
                return response.status < 500
        except aiohttp.ClientError:
            return False

    bucket = f"http://127.0.0.1:{ports['filer']}/buckets/models/"
    await supervisor.until_ready("weed", partial(answers, "POST", bucket))
    await supervisor.until_ready("weed", partial(answers, "GET", f"http://127.0.0.1:{ports['s3']}"))
    return {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3']}",
        "AWS_ACCESS_KEY_ID": login["accessKey"],
        "AWS_SECRET_ACCESS_KEY": login["secretKey"],
    }
