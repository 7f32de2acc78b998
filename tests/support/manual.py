"""Following the manual as its reader would, with the commands taken from its pages."""

import asyncio
import os
import re
import shutil
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
SCRIPTS = Path(sys.executable).parent

_STRICT = """set -eo pipefail
trap 'echo "This failed: $BASH_COMMAND" >&2' ERR
trap 'jobs -p | xargs --no-run-if-empty kill; wait' EXIT
"""


def block(page, heading="", language="sh"):
    """The first block of code on a page, or under one of its headings."""
    text = (ROOT / page).read_text()
    start = text.index(f"# {heading}\n") if heading else 0
    return re.search(rf"^```{language}\n(.*?)^```", text[start:], re.MULTILINE | re.DOTALL)[1]


class Reader:
    """Has a copy of the examples, and a local cluster's state in `home`."""

    def __init__(self, folder, home):
        self.folder = folder
        shutil.copytree(ROOT / "examples", folder / "examples")
        self.env = {name: value for name, value in os.environ.items() if name != "KUBECONFIG"} | {
            "PATH": f"{SCRIPTS}:{os.environ['PATH']}",
            "XDG_STATE_HOME": str(home),
            "KUBECACHEDIR": str(folder / "kubectl"),
        }

    async def follow(self, page, heading="", changes=None):
        """Run a block, with `changes` to its text, and return what it printed."""
        script = block(page, heading)
        for old, new in (changes or {}).items():
            assert old in script
            script = script.replace(old, new)
        return await self.run("bash", "-c", _STRICT + script)

    async def run(self, *command):
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            *command, cwd=self.folder, env=self.env, stdout=pipe, stderr=pipe
        )
        try:
            out, err = await process.communicate()
        finally:
            if process.returncode is None:
                process.terminate()
        assert process.returncode == 0, (out + err).decode()
        return out.decode()
