"""What the ServerApp's process and the ClientApp's share."""

import sys
import time
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from flwr.app import Metadata, RecordDict
from flwr.common import serde
from flwr.proto import recorddict_pb2
from flwr.supercore.task_identity import TaskIdentity

from farshore.apps.flower.protocol import FIRST_NODE_ID, Outgoing

SERVER_ID = 1


def load(name: str) -> Any:
    """Import MODULE:ATTRIBUTE from the working folder."""
    sys.path.insert(0, str(Path.cwd()))
    module, _, attribute = name.partition(":")
    return reduce(getattr, attribute.split("."), import_module(module))


def act_as(run: int, node: int) -> None:
    """Flower's messages take their sender from this process-wide state."""
    TaskIdentity.task_id, TaskIdentity.run_id, TaskIdentity.node_id = 1, run, node


def to_bytes(records: RecordDict) -> bytes:
    return bytes(serde.recorddict_to_proto(records).SerializeToString(deterministic=True))


def from_bytes(content: bytes) -> RecordDict:
    return serde.recorddict_from_proto(recorddict_pb2.RecordDict.FromString(content))


def metadata_of(message: Outgoing, run: int, message_id: str) -> Metadata:
    return Metadata(
        run_id=run,
        message_id=message_id,
        src_node_id=SERVER_ID,
        dst_node_id=FIRST_NODE_ID + message.partition,
        reply_to_message_id="",
        group_id=message.group,
        created_at=time.time(),
        ttl=message.ttl,
        message_type=message.type,
    )
