"""The Grid that a ServerApp is given. It turns the app's messages into the steps of its job."""

import math
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NoReturn

import msgspec
from flwr.app import DEFAULT_TTL, Error, Message, RecordDict
from flwr.common import serde
from flwr.proto import message_pb2
from flwr.serverapp import Grid
from flwr.supercore.run import Run

from farshore.apps.flower import protocol
from farshore.apps.flower.common import to_bytes
from farshore.apps.flower.link import Link
from farshore.apps.flower.progress import Progress
from farshore.apps.flower.protocol import FIRST_NODE_ID, JournalEntry, Outgoing, Step
from farshore.core.content import digest_of
from farshore.core.errors import FarshoreError

_APP_RAISED, _REPLY_EXPIRED = 2, 4
"""Flower's codes of errors."""


class JournalGrid(Grid):  # type: ignore[misc]
    def __init__(
        self, link: Link, run: protocol.Run, progress: Progress, fail: Callable[[str], NoReturn]
    ) -> None:
        self.steps = 0
        self._link, self._progress, self._fail = link, progress, fail
        self._run, self._nodes = Run.create_empty(run.id), run.nodes
        self._run.override_config = run.overrides
        self._lock = threading.RLock()
        self._pushed = 0
        self._unsent: list[tuple[Message, bytes]] = []
        self._replies: dict[str, Message] = {}
        self._caller = threading.local()

    def set_run(self, run: Run) -> None:
        self._run = run

    @property
    def run(self) -> Run:
        return self._run

    def create_message(
        self,
        content: RecordDict,
        message_type: str,
        dst_node_id: int,
        group_id: str,
        ttl: float | None = None,
    ) -> Message:
        return Message(content, dst_node_id, message_type, ttl=ttl, group_id=group_id)

    def get_node_ids(self) -> list[int]:
        return list(range(FIRST_NODE_ID, FIRST_NODE_ID + self._nodes))

    def push_messages(self, messages: Iterable[Message]) -> list[str]:
        """Messages wait for the next pull, so that they make one step."""
        ids = []
        with self._lock:
            last: tuple[RecordDict | None, bytes] = None, b""
            for message in messages:
                if not 0 <= message.metadata.dst_node_id - FIRST_NODE_ID < self._nodes:
                    raise ValueError(f"there is no node {message.metadata.dst_node_id}")
                if message.content is not last[0]:
                    last = message.content, to_bytes(message.content)
                self._pushed += 1
                message.metadata.__dict__["_message_id"] = str(self._pushed)
                ids.append(str(self._pushed))
                self._unsent.append((message, last[1]))
        return ids

    def pull_messages(
        self, message_ids: Iterable[str], timeout: float | None = None
    ) -> list[Message]:
        """This waits for the step to end. What an early pull finds could not be replayed."""
        with self._lock:
            turns, counts = defaultdict(list), Counter[int]()
            for each in self._unsent:
                counts[node := each[0].metadata.dst_node_id] += 1
                turns[counts[node]].append(each)
            self._unsent = []
            for turn in turns.values():
                self._step(sorted(turn, key=lambda each: each[0].metadata.dst_node_id), timeout)
            found = [self._replies.pop(each) for each in message_ids if each in self._replies]
        return sorted(found, key=lambda reply: reply.metadata.src_node_id)

    def send_and_receive(
        self, messages: Iterable[Message], *, timeout: float | None = None
    ) -> list[Message]:
        ids = self.push_messages(messages)
        if arrive := self._caller.__dict__.pop("arrive", None):
            arrive()
        return self.pull_messages(ids, timeout)

    def together(self, calls: Sequence[Callable[[], Any]]) -> list[Future[Any]]:
        """Make calls that each send one message, on threads, so that they make one step."""
        barrier = threading.Barrier(max(1, len(calls)))

        def run(call: Callable[[], Any]) -> Any:
            self._caller.arrive = barrier.wait
            try:
                return call()
            finally:
                if self._caller.__dict__.pop("arrive", None):  # It has sent nothing.
                    barrier.wait()

        with ThreadPoolExecutor(barrier.parties) as threads:
            return [threads.submit(run, each) for each in calls]

    def _step(self, sent: Sequence[tuple[Message, bytes]], timeout: float | None) -> None:
        self.steps += 1
        digests = {content: digest_of(content) for content in {each for _, each in sent}}
        messages = tuple(_outgoing(message, digests[content]) for message, content in sent)
        fingerprint = digest_of(msgspec.json.encode(messages))
        opens_round, finished = self._progress.begin(messages)
        try:
            entry = self._link.ask(f"steps/{self.steps}", JournalEntry | None)  # type: ignore[arg-type]
            if entry is None:
                for content in digests:
                    self._link.put(content)
                limit = min(timeout or math.inf, max(each.ttl for each in messages))
                seconds = 0 if limit == DEFAULT_TTL else min(math.ceil(limit), 2**30)
                log = self._link.put(self._progress.log())
                step = Step(self.steps, fingerprint, messages, seconds, opens_round, finished, log)
                entry = self._link.ask("steps", JournalEntry, step)
            if entry.fingerprint != fingerprint:
                raise FarshoreError(
                    f"The app cannot be replayed: after a restart, it sent other messages in step "
                    f"{self.steps}. It may use the clock, or a random generator without a seed"
                )
            answers = {each.partition: each for each in entry.replies}
            replies = [self._reply(m, answers[_partition(m)], timeout) for m, _ in sent]
        except FarshoreError as error:
            self._fail(str(error))  # An app may catch an exception, and go on to a wrong model.
        self._progress.end(messages, replies, entry.seconds)
        self._replies |= {r.metadata.reply_to_message_id: r for r in replies if r is not None}

    def _reply(self, to: Message, answer: protocol.Reply, timeout: float | None) -> Message | None:
        """The metadata is made here, so that a device cannot answer in another's name."""
        if answer.digest:
            proto = message_pb2.Message.FromString(self._link.get(answer.digest))
            if not proto.HasField("error"):
                return _answer(to, serde.recorddict_from_proto(proto.content))
            return _answer(to, Error(proto.error.code, proto.error.reason))
        if answer.error:
            return _answer(to, Error(_APP_RAISED, answer.error))
        return None if timeout else _answer(to, Error(_REPLY_EXPIRED, "No reply came in time"))


def _answer(to: Message, content: RecordDict | Error) -> Message:
    to.metadata.created_at = time.time()  # An outage of ours must not use up the message's TTL.
    return Message(content, reply_to=to)


def _partition(message: Message) -> int:
    return int(message.metadata.dst_node_id - FIRST_NODE_ID)


def _outgoing(message: Message, digest: str) -> Outgoing:
    about = message.metadata
    return Outgoing(_partition(message), digest, about.message_type, about.group_id, about.ttl)
