"""Calls a Flower ClientApp. This runs in a worker process, in the app's environment."""

from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from farshore.agent.calls import Call, GuestError, raised_by, saving
from farshore.apps.bundle import Flower
from farshore.apps.flower import client, common
from farshore.apps.flower.protocol import ENVELOPE, Envelope
from farshore.core.errors import FarshoreError


class ClientApp:
    def __init__(self, app: Flower) -> None:
        self._app = app

    def run(self, call: Call) -> bytes:
        if ENVELOPE not in call.env:
            raise GuestError("spec.app is a Flower app, so the job needs spec.flower")
        try:
            reply = client.answer(
                self._loaded,
                self._app,
                msgspec.json.decode(call.env[ENVELOPE], type=Envelope),
                Path(call.model_path).read_bytes(),
                call.env.get("HYPERPARAMS", "{}"),
                call.node_config,
                Path(call.state_path),
            )
        except FarshoreError as error:
            raise GuestError(str(error)) from None
        except (Exception, SystemExit) as error:
            raise raised_by("the ClientApp", error, _is_in_app, private=call.private) from None
        with saving():
            Path(call.update_path).write_bytes(reply)
        return b""

    @cached_property
    def _loaded(self) -> Any:
        return common.load(self._app.client)


def _is_in_app(file: str) -> bool:
    return Path(file).is_relative_to(Path.cwd())
