"""The driver's own decisions, against a scripted Control API. tests/frameworks has real Flower."""

import importlib
import os
import sys
from types import SimpleNamespace
from unittest.mock import MagicMock, patch

import pytest

from farshore.domains.federation.pod.orders import DriverOrders
from farshore.domains.federation.pod.versions import Release


class SuperLink:
    """Completes every run at once."""

    def __init__(self):
        self.runs = {}

    def call(self, method, override_config=None, **fields):
        if method == "StartRun":
            run_id = len(self.runs) + 1
            self.runs[run_id] = SimpleNamespace(
                run_id=run_id,
                override_config={k: SimpleNamespace(**v) for k, v in override_config.items()},
                status=SimpleNamespace(status="finished", sub_status="completed"),
            )
        return SimpleNamespace(run_id=len(self.runs), run_dict=self.runs)

    def log(self, *request):
        return []


@pytest.fixture
def driver():
    only_in_the_image = ("flwr", "flwr.proto", "tomli", "tomli_w")
    with patch.dict(sys.modules, dict.fromkeys(only_in_the_image, MagicMock())):
        yield importlib.import_module("farshore.domains.federation.pod.driver")


@pytest.mark.parametrize(("written", "reason"), [(True, "Trained"), (False, "NoModel")])
def test_a_second_driver_submits_nothing_and_knows_an_earlier_runs_model(
    written, reason, driver, monkeypatch, tmp_path
):
    model, superlink = tmp_path / "model", SuperLink()
    model.touch()
    monkeypatch.setattr(driver, "pack", lambda *app: b"app")
    monkeypatch.setattr(driver, "_control", lambda *given: superlink)

    def step_of_a_new_driver():
        given = DriverOrders("uid/1", "", "/app", {}, str(model))
        reporter = SimpleNamespace(tell=MagicMock(), end=lambda why, *a, **k: sys.exit(why))
        driver.Driver(given, Release("1.42.0"), reporter)._step()

    step_of_a_new_driver()
    if written:
        os.utime(model, ns=(1, 1))
    with pytest.raises(SystemExit, match=reason):
        step_of_a_new_driver()
    assert len(superlink.runs) == 1
