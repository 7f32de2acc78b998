import asyncio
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
