"""Copies a run to an MLflow server. What the server has already is not sent again."""

import hashlib
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from yarl import URL

from farshore.client.comparison import RunRecord, curve, metric_names, settings_of, shown
from farshore.core.errors import FarshoreError, require_extra, shorten
from farshore.runtime.progress import State

_STATUSES = {State.SUCCEEDED: "FINISHED", State.FAILED: "FAILED", State.SKIPPED: "KILLED"}
_LONGEST_KEY, _LONGEST_VALUE = 240, 6000
_UID, _MODEL = "farshore.uid", "farshore.model"


class Exporter:
    """Its calls block, as those of MLflow's client do."""

    def __init__(self, address: str, experiment: str) -> None:
        require_extra("mlflow", "mlflow")
        os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")  # The default takes minutes.
        os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
        from mlflow import MlflowClient

        self._address = address
        with self._explained():
            self._client = MlflowClient(address)
            found = self._client.get_experiment_by_name(experiment)
            made = None if found else self._client.create_experiment(experiment)
        self._experiment = made or found.experiment_id

    def export(self, run: RunRecord) -> tuple[str, int, str | None]:
        """Return the MLflow run's id, how many values were new, and the model that it has."""
        from mlflow.entities import Metric, Param, RunTag

        client, obj, now = self._client, run.found.obj, int(time.time() * 1000)
        with self._explained():
            found = client.search_runs([self._experiment], f"tags.`{_UID}` = '{obj.uid}'")
            born = obj.metadata.creation_timestamp
            started = int(born.timestamp() * 1000) if born else now
            ours = {_UID: obj.uid, "farshore.object": f"{obj.namespace}/{run.found}"}
            theirs = found[-1] if found else None
            theirs = theirs or client.create_run(self._experiment, started, ours, run.name)
            run_id, held = theirs.info.run_id, theirs.data

            settings = settings_of(obj, with_env=False).items()
            given = {_key(path): shorten(shown(value), _LONGEST_VALUE) for path, value in settings}
            params = [Param(key, value) for key, value in given.items() if key not in held.params]
            # MLflow never changes a parameter, so the value after an edit becomes a tag.
            tags = {f"edited.{k}": v for k, v in given.items() if held.params.get(k, v) != v}
            tags |= {f"farshore.{name}": str(value) for name, value in run.spent.items()}
            metrics = []
            for name in metric_names([run.rounds]):
                key = _key(name)
                history = client.get_metric_history(run_id, key) if key in held.metrics else ()
                steps = {each.step for each in history}
                points = curve(run.rounds, name)
                metrics += [Metric(key, y, now, x) for x, y in points if x not in steps]
            client.log_batch(run_id, metrics, params, [RunTag(*pair) for pair in tags.items()])

            if (status := _STATUSES.get(run.step.state, "RUNNING")) != theirs.info.status:
                if status == "RUNNING":
                    client.update_run(run_id, status)
                else:
                    client.set_terminated(run_id, status)
        return run_id, len(metrics), held.tags.get(_MODEL)

    def add_model(self, run_id: str, file: Path, digest: str) -> None:
        with self._explained():
            self._client.log_artifact(run_id, str(file), "model")
            self._client.set_tag(run_id, _MODEL, digest)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from mlflow.exceptions import MlflowException

        try:
            yield
        except (MlflowException, OSError, ValueError) as error:
            password = URL(self._address).raw_password
            text = str(error).replace(password, "***") if password else str(error)
            raise FarshoreError(f"cannot export to MLflow: {shorten(text, 500)}") from None


def _key(name: str) -> str:
    """Return a name that MLflow accepts. One that had to change gets a hash, to stay distinct."""
    safe = re.sub(r"[^\w. -]|\.(?=\.)", "_", name, flags=re.ASCII)[: _LONGEST_KEY - 20]
    return name if safe == name else f"{safe}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"
