"""Finds or builds the Python environment in which an app runs."""

import asyncio
import json
import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import farshore
from farshore.apps.bundle import Description
from farshore.core.content import digest_of
from farshore.core.errors import FarshoreError, require_apps, shorten, some_of
from farshore.core.folders import cache_folder, locked, private_folder
from farshore.mqtt.messages import LONGEST_INSTALL_SECONDS

FLOWER = "flwr==1.42.0"
"""We call private parts of Flower, which may change in any release."""

_RUNTIME = ("ml_dtypes>=0.5", "msgspec>=0.20", "numpy", "safetensors>=0.5")
"""What our own code needs in the app's process."""
_LIST_PACKAGES = (
    "import importlib.metadata as m, json;"
    "print(json.dumps({d.metadata['Name']: d.version for d in m.distributions()}))"
)
_OUR_VARIABLES = ("PROPLET_", "FARSHORE_")
_QUIET = {"FLWR_TELEMETRY_ENABLED": "0", "FLWR_DISABLE_UPDATE_CHECK": "1"}


def requirements_of(app: Description) -> list[str]:
    """Flower's extra for simulation is left out, since it is large and nothing is simulated."""
    from packaging.requirements import Requirement

    wanted = list(map(Requirement, app.dependencies))
    if not app.flower:
        return sorted({*map(str, wanted), *_RUNTIME})
    for each in wanted:
        if each.name.lower() == "flwr" and FLOWER.partition("==")[2] not in each.specifier:
            raise FarshoreError(f"the app needs {each}, and Farshore runs apps on {FLOWER}")
    return sorted({*(str(e) for e in wanted if e.name.lower() != "flwr"), *_RUNTIME, FLOWER})


async def interpreter_for(
    app: Description, own: Path, *, may_install: bool, installing: Callable[[], None]
) -> Path:
    """Return a Python with all that an app needs. `own` serves unless one may be built."""
    requirements = requirements_of(app)
    if may_install and (app.dependencies or app.flower):
        return await _built(requirements, own, installing)
    if missing := await _missing(requirements, own):
        raise FarshoreError(
            f"the app needs {some_of(missing)}, which {own} lacks. Install that there, or give "
            "the agent --allow-install"
        )
    return own


def variables(python: Path) -> dict[str, str]:
    """Return an app's environment variables. They hold none of our keys, and let it import us.

    The owner's PYTHONPATH goes with the owner's interpreter. In an environment that we have built,
    it would hide the versions that the app has asked for.
    """
    package, built = Path(farshore.__file__).parent, private_folder(cache_folder() / "environments")
    folder = built / _short_hash(str(package))
    if not (link := private_folder(folder) / "farshore").is_symlink():
        (draft := folder / f".{os.getpid()}").symlink_to(package)
        draft.replace(link)
    kept = {k: v for k, v in os.environ.items() if not k.startswith(_OUR_VARIABLES)}
    owners = "" if python.is_relative_to(built) else os.environ.get("PYTHONPATH", "")
    paths = [folder, *(Path(each).absolute() for each in owners.split(os.pathsep) if each)]
    return kept | _QUIET | {"PYTHONPATH": os.pathsep.join(map(str, paths))}


async def _missing(requirements: Sequence[str], python: Path) -> list[str]:
    from packaging.requirements import Requirement
    from packaging.utils import canonicalize_name

    listed = json.loads(await _run(python, "-c", _LIST_PACKAGES))
    versions = {canonicalize_name(name): version for name, version in listed.items()}

    def is_met(each: Requirement) -> bool:
        version = versions.get(canonicalize_name(each.name))
        is_needed = each.marker is None or each.marker.evaluate()
        return not is_needed or bool(version and each.specifier.contains(version, prereleases=True))

    return [each for each in requirements if not is_met(Requirement(each))]


async def _built(requirements: Sequence[str], base: Path, installing: Callable[[], None]) -> Path:
    """Build an environment once for each set. The processes of one user take turns at it."""
    require_apps()
    from uv import find_uv_bin

    name = _short_hash(json.dumps([str(base.resolve()), *requirements]))
    folder = private_folder(cache_folder() / "environments") / name
    python, done = folder / "bin/python", folder / "requirements.txt"
    if not (done.exists() and python.exists()):
        installing()
        try:
            async with (
                asyncio.timeout(LONGEST_INSTALL_SECONDS),
                locked(folder.with_suffix(".lock")),
            ):
                if not (done.exists() and python.exists()):
                    await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
                    uv = (
                        find_uv_bin(),
                        "--quiet",
                        "--no-python-downloads",
                        "--directory",
                        folder.parent,
                    )
                    await _run(*uv, "venv", "--no-project", "--python", base, folder)
                    await _run(*uv, "pip", "install", "--python", python, "--", *requirements)
                    done.write_text("\n".join(requirements))
        except TimeoutError:
            raise FarshoreError("the app's dependencies were not installed within 1 h") from None
        except FarshoreError as error:
            raise FarshoreError(f"the app's dependencies cannot be installed: {error}") from None
    return python


async def _run(*command: str | Path) -> bytes:
    pipe, nothing = asyncio.subprocess.PIPE, asyncio.subprocess.DEVNULL
    try:
        process = await asyncio.create_subprocess_exec(
            *command, stdin=nothing, stdout=pipe, stderr=pipe, env=variables(Path(command[0]))
        )
    except OSError as error:
        raise FarshoreError(f"cannot run {command[0]}: {error.strerror}") from None
    try:
        output, errors = await process.communicate()
    finally:
        if process.returncode is None:
            process.kill()
    if process.returncode:
        raise FarshoreError(shorten(" ".join(errors.decode(errors="replace").split()), 600))
    return output


def _short_hash(text: str) -> str:
    return digest_of(text.encode())[-16:]
