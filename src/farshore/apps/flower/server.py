"""The process of a ServerApp. It runs in the app's environment, from the app's folder."""

import io
import os
import random
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from functools import partial, wraps
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, NoReturn

import msgspec
import numpy as np

from farshore.apps.bundle import Flower
from farshore.apps.flower.link import Link
from farshore.apps.flower.progress import Progress
from farshore.apps.flower.protocol import Ending, Run
from farshore.core.errors import shorten, some_of
from farshore.ml import serialization, tensors

if TYPE_CHECKING:
    from farshore.apps.flower.grid import JournalGrid

_Weights = Callable[[], serialization.Weights]


def main(app: Flower) -> None:
    link, progress = Link(), Progress()
    # Flower's logger binds its stream as it is imported.
    sys.stdout, sys.stderr = progress.copying(sys.stdout), progress.copying(sys.stderr)
    from flwr.app import Context, RecordDict

    from farshore.apps.flower.common import SERVER_ID, act_as, load
    from farshore.apps.flower.grid import JournalGrid

    def end(error: str | None, model: str | None = None) -> NoReturn:
        finished, log = None if error else progress.finished(), link.put(progress.log())
        link.end(Ending(grid.steps, error and shorten(error), model, finished, log))
        os._exit(0)

    run = link.ask("run", Run)
    grid, models = JournalGrid(link, run, progress, end), list[_Weights]()
    if unknown := sorted(run.overrides.keys() - app.config.keys()):
        end(f"spec.hyperparams sets {some_of(unknown)}, which [tool.flwr.app.config] lacks")
    try:
        act_as(run.id, SERVER_ID)
        _batch_legacy_calls(grid)
        _watch_for_models(models.append)
        _seed(run.seed)
        load(app.server)(
            grid, Context(run.id, SERVER_ID, {}, RecordDict(), app.config | run.overrides)
        )
        grid.pull_messages([])
        weights = models[-1]() if models else {}
        if weights:
            tensors.scan(tensors.checked(serialization.lazy(weights)))
        end(None, link.put(tensors.to_bytes(weights)) if weights else None)
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        end(f"The ServerApp failed with {type(error).__name__}: {error}")


def _seed(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)
    if find_spec("torch"):
        import_module("torch").manual_seed(seed)


def _batch_legacy_calls(grid: "JournalGrid") -> None:
    """Flower's legacy server uses a small pool of threads, and sums results in any order."""
    legacy = import_module("flwr.server.server")

    def call_all(
        verb: str,
        client_instructions: Sequence[Any],
        max_workers: object,
        timeout: object,
        group_id: int,
    ) -> tuple[list[Any], list[Any]]:
        call = getattr(legacy, f"{verb}_client")
        ordered = sorted(client_instructions, key=lambda each: each[0].node_id)
        results: list[Any] = []
        failures: list[Any] = []
        for future in grid.together([partial(call, *each, timeout, group_id) for each in ordered]):
            getattr(legacy, f"_handle_finished_future_after_{verb}")(future, results, failures)
        return results, failures

    for verb in ("fit", "evaluate"):
        setattr(legacy, f"{verb}_clients", partial(call_all, verb))


def _watch_for_models(found: Callable[[_Weights], None]) -> None:
    """Note the final model of a strategy, of the legacy server, or of its default workflow."""
    from flwr.common import parameters_to_ndarrays
    from flwr.server import Server
    from flwr.server.workflow import DefaultWorkflow
    from flwr.serverapp.strategy import Strategy

    def named(record: Any) -> serialization.Weights:
        return {name: array.numpy() for name, array in record.items()}

    def numbered(arrays: Sequence[serialization.Array]) -> serialization.Weights:
        return {str(number): array for number, array in enumerate(arrays)}

    def of_workflow(workflow: Any, grid: Any, context: Any) -> serialization.Weights:
        record = context.state.array_records["parameters"]
        return numbered([np.load(io.BytesIO(each.data)) for each in record.values() if each.data])

    def watch(owner: Any, name: str, weights: Callable[..., serialization.Weights]) -> None:
        original = getattr(owner, name)

        @wraps(original)
        def watched(*arguments: Any, **named: Any) -> Any:
            result = original(*arguments, **named)
            found(lambda: weights(result, *arguments))
            return result

        setattr(owner, name, watched)

    watch(Strategy, "start", lambda result, *_: named(result.arrays))
    watch(Server, "fit", lambda _, own, *__: numbered(parameters_to_ndarrays(own.parameters)))
    watch(DefaultWorkflow, "__call__", lambda _, *given: of_workflow(*given) if given[2:] else {})


def _exit_with_stdin() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    if "--exit-with-stdin" in sys.argv[2:]:
        threading.Thread(target=_exit_with_stdin, daemon=True).start()
    main(msgspec.json.decode(sys.argv[1], type=Flower))
