import asyncio
import json
import os
from dataclasses import dataclass

from farshore.local.cluster import FARSHORE


@dataclass
class Finished:
    code: int
    out: str
    err: str


async def launch(*arguments, **env):
    inherited = {name: value for name, value in os.environ.items() if name != "KUBECONFIG"}
    pipe = asyncio.subprocess.PIPE
    return await asyncio.create_subprocess_exec(
        *FARSHORE,
        *map(str, arguments),
        env=inherited | {name: str(value) for name, value in env.items()},
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
    )


async def farshore(*arguments, stdin=b"", **env):
    """Run the command as a user would."""
    process = await launch(*arguments, **env)
    try:
        out, err = await process.communicate(stdin)
    finally:
        if process.returncode is None:
            process.terminate()
    assert b"Traceback" not in err, err.decode()
    return Finished(process.returncode, out.decode(), err.decode())


class Commands:
    """The command, for one namespace of a cluster."""

    def __init__(self, local, kube):
        self.flags = ("-n", kube.namespace)
        self.env = {"KUBECONFIG": local.control_plane.kubeconfig}

    async def __call__(self, verb, *arguments, **more):
        return await farshore(*self.flags, verb, *arguments, **self.env | more)

    async def out(self, *arguments, **more):
        done = await self(*arguments, **more)
        assert done.code == 0, done.err
        return done.out

    async def why(self, name):
        """The objects on the way, the cause and the advice."""
        why = json.loads(await self.out("why", name, "-o", "json"))
        path = [step["object"] or step["name"] for step in why["path"]]
        return path, why["cause"], why["advice"]
