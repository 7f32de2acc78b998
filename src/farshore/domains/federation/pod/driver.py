"""Submits the run unless it exists, follows it, and judges it.

It may be killed at any instant and started again, so each step looks before it acts.
"""

import hashlib
import signal
import socket
import sys
import time
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any, NoReturn

from . import orders
from .bundle import TAG_KEY, BadApp, pack
from .control import Control, Declined, GrpcControl, HttpControl, Unavailable
from .journal import COLOUR, Journal
from .orders import DriverOrders
from .reporter import Reporter
from .versions import Release

_PAUSE_SECONDS = 0.5
_LOOK_SECONDS = 5
"""How long the log is followed between checks of the run and the nodes."""
_SCALARS = {bool: "bool", int: "sint64", float: "double", str: "string"}


class Driver:
    def __init__(self, given: DriverOrders, release: Release, reporter: Reporter) -> None:
        self._given = given
        self._release = release
        self._reporter = reporter
        self._control = _control(given, release)
        self._journal = Journal()
        self._read_to = 0.0
        self._run_id = int(given.run_id or 0)
        self._bundle = b""
        self._earlier_model = ""
        """When the file was last written before the run. The tag keeps it for a later driver."""

    def run(self) -> NoReturn:
        signal.signal(signal.SIGTERM, self._stop_pending)
        while True:
            try:
                self._step()
            except Unavailable as error:
                self._check_versions()
                waiting = f"The SuperLink at {self._control.address} does not answer: {error}"
                self._reporter.tell(waiting=waiting)
            except Declined as error:
                self._reporter.end("Declined", f"The SuperLink declined: {error}")
            except BadApp as error:
                self._reporter.end("BadApp", str(error))
            time.sleep(_PAUSE_SECONDS)

    def _step(self) -> None:
        if not (self._run_id or self._bundle):
            self._bundle = pack(Path(self._given.app), self._given.config)
        offline = self._enrol_nodes()
        self._reporter.tell(flowerVersion=self._release.name, offline=offline)
        if run := self._find_run():
            self._follow(run)
        elif self._run_id:
            self._reporter.end("RunLost", f"The SuperLink has lost the run {self._run_id}")
        elif offline:  # A strategy would start without them.
            self._reporter.tell(waiting="")
        else:
            self._submit()

    def _enrol_nodes(self) -> list[int]:
        """Register the sites' keys, and return the partitions that aren't connected."""
        if not self._given.nodes:
            return []
        known = {
            node.public_key: node.status for node in self._control.call("ListNodes").nodes_info
        }
        keys = [(orders.KEYS / orders.public_key(n)).read_bytes() for n in range(self._given.nodes)]
        for key in keys:
            if key not in known:
                self._control.call("RegisterNode", public_key=key)
        return [index for index, key in enumerate(keys) if known.get(key) != "online"]

    def _find_run(self) -> Any:
        for run in self._control.call("ListRuns").run_dict.values():
            value = run.override_config.get(TAG_KEY)
            tag, _, earlier_model = (value.string if value else "").partition(" ")
            if tag == self._given.tag:
                self._run_id, self._earlier_model = run.run_id, earlier_model
                return run
        return None

    def _submit(self) -> None:
        config = self._given.config | {TAG_KEY: f"{self._given.tag} {self._model_time()}"}
        self._run_id = self._control.call(
            "StartRun",
            fab={"hash_str": hashlib.sha256(self._bundle).hexdigest(), "content": self._bundle},
            override_config={key: {_SCALARS[type(value)]: value} for key, value in config.items()},
        ).run_id
        if not self._run_id:
            raise Declined("it started no run; its log has the cause")
        self._reporter.tell(runId=str(self._run_id), waiting="")

    def _follow(self, run: Any) -> None:
        state = run.status.status
        waiting = "No ServerApp executor has taken up the run" if state == "pending" else ""
        self._reporter.tell(runId=str(run.run_id), waiting=waiting or self._journal.waiting)
        if state == "pending":
            return
        until = time.monotonic() + _LOOK_SECONDS
        for entry in self._control.log(run.run_id, self._read_to, _LOOK_SECONDS):
            self._read_to = entry.latest_timestamp
            # Indented, so that no line of the app's is taken for a report.
            for line in COLOUR.sub("", entry.log_output).splitlines():
                print(" ", line, flush=True)
            self._journal.read(entry.log_output)
            rounds = self._journal.finished_rounds(ended=False)
            self._reporter.tell(rounds, round=self._journal.current, waiting=self._journal.waiting)
            if state != "finished" and time.monotonic() > until:
                break
        if state == "finished":
            self._judge(run.status)

    def _judge(self, status: Any) -> NoReturn:
        journal, end = self._journal, self._reporter.end
        self._reporter.tell(journal.finished_rounds(ended=True))
        cause = f". A client said: {journal.client_error}" if journal.client_error else ""
        if status.sub_status == "stopped":
            end("RunStopped", "Somebody stopped the run")
        if status.sub_status != "completed":
            end("RunFailed", f"The run failed: {status.details or 'see its log'}{cause}")
        if journal.nobody_trained:  # Flower calls that completed.
            end("NoResults", f"No round got a result from any client{cause}")
        if self._given.model and self._model_time() in ("", self._earlier_model):
            end(
                "NoModel", f"The app wrote nothing to FLOWER_MODEL_OUTPUT_PATH, {self._given.model}"
            )
        count = f" {journal.current} round{'s' * (journal.current != 1)}" if journal.current else ""
        end("Trained", f"The run completed{count}", succeeded=True)

    def _model_time(self) -> str:
        path = Path(self._given.model)
        return str(path.stat().st_mtime_ns) if path.is_file() else ""

    def _check_versions(self) -> None:
        """Look for a SuperLink that uses the other protocol, since it too gives no answer."""
        if not self._given.superlink or self._given.control:
            return
        host, _, _ = self._given.superlink.rpartition(":")
        speaks_http = _answers_http(self._given.superlink)
        has_grpc_control = _accepts(host, orders.CONTROL_PORT)
        if speaks_http != has_grpc_control and speaks_http != self._release.http_control:
            theirs = "1.37 or later" if speaks_http else "older than 1.37"
            self._reporter.end(
                "VersionMismatch",
                f"spec.server.image has Flower {self._release.name}, "
                f"but the SuperLink at {self._given.superlink} is {theirs}",
            )

    def _stop_pending(self, *signalled: object) -> NoReturn:
        """Stop a pending run, which another's executor could take on a shared SuperLink."""
        with suppress(Unavailable, Declined):
            run = self._find_run() if self._given.superlink else None
            if run and run.status.status == "pending":
                self._control.call("StopRun", run_id=run.run_id)
        sys.exit(128 + signal.SIGTERM)


def _control(given: DriverOrders, release: Release) -> Control:
    executors = given.superlink or f"{orders.LOOPBACK}:{orders.EXECUTOR_PORT}"
    host, _, port = executors.rpartition(":")
    address = given.control or f"{host}:{release.control_port(int(port))}"
    authority = given.authority if given.superlink else str(orders.KEYS / orders.AUTHORITY)
    return (HttpControl if release.http_control else GrpcControl)(address, authority)


def _answers_http(address: str) -> bool:
    with suppress(OSError, HTTPException), closing(HTTPConnection(address, timeout=3)) as asked:
        asked.request("GET", "/health")
        return asked.getresponse().status == 200
    return False


def _accepts(host: str, port: int) -> bool:
    with suppress(OSError), socket.create_connection((host.strip("[]"), port), timeout=3):
        return True
    return False
