"""Runs one message through a ClientApp. Its state and its reply are saved in one step."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from flwr.app import Context, Message, RecordDict
from flwr.common import serde

from farshore.apps.bundle import Flower
from farshore.apps.flower.common import act_as, from_bytes, metadata_of, to_bytes
from farshore.apps.flower.protocol import FIRST_NODE_ID, Envelope
from farshore.core.errors import FarshoreError
from farshore.core.folders import write_private
from farshore.formats.settings import Settings


class _Saved(NamedTuple):
    format: int
    step: int
    state: bytes
    reply: bytes


def answer(
    client_app: Any,
    app: Flower,
    envelope: Envelope,
    content: bytes,
    overrides: str,
    node_config: Settings,
    state_path: Path,
) -> bytes:
    """Return the reply. A step that comes again gets the same reply, and the app is not called."""
    saved = None
    if state_path.exists():
        saved = msgspec.msgpack.decode(state_path.read_bytes(), type=_Saved)
        if saved.step == envelope.step:
            return saved.reply
        if saved.step > envelope.step:
            raise FarshoreError(f"the app's state is of step {saved.step}, after this one")
    partition = envelope.message.partition
    act_as(envelope.run, FIRST_NODE_ID + partition)
    context = Context(
        run_id=envelope.run,
        node_id=FIRST_NODE_ID + partition,
        node_config={"partition-id": partition, "num-partitions": envelope.partitions}
        | node_config,
        state=from_bytes(saved.state) if saved else RecordDict(),
        run_config=app.config | json.loads(overrides),
    )
    metadata = metadata_of(envelope.message, envelope.run, f"{envelope.step}-{partition}")
    message = client_app(Message(content=from_bytes(content), metadata=metadata), context)
    if not isinstance(message, Message):
        raise FarshoreError(f"the ClientApp returned {type(message).__name__}, not a Message")
    reply = bytes(serde.message_to_proto(message).SerializeToString())
    saved = _Saved(1, envelope.step, to_bytes(context.state), reply)
    write_private(state_path, msgspec.msgpack.encode(saved))
    return reply
