"""What a broker allows. MQTT 5 announces it; for MQTT 3.1.1, flags must say."""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Self

from farshore.core.errors import FarshoreError

_LARGEST_PACKET = 2**28
"""This is the limit of MQTT itself."""
MOST_UNACKNOWLEDGED = 20
_SMALLEST_LIMIT = 128 * 1024

PACKET_SIZE_HELP = "The broker's largest packet, if it does not announce that; 0 is no limit."
RECEIVE_MAXIMUM_HELP = "How many unacknowledged messages it takes, if it does not announce that."


@dataclass(frozen=True)
class Limits:
    packet_size: int = _LARGEST_PACKET
    receive_maximum: int = MOST_UNACKNOWLEDGED
    """How many of our QoS 1 messages may be unacknowledged."""
    session_seconds: int = 7 * 24 * 3600
    """How long the broker keeps a durable session."""

    def lowered(
        self, packet_size: int | None, receive_maximum: int | None, session_seconds: int | None
    ) -> Self:
        def lower(ours: int, theirs: int | None) -> int:
            return ours if theirs is None else min(ours, theirs)

        return replace(
            self,
            packet_size=lower(self.packet_size, packet_size),
            receive_maximum=max(1, lower(self.receive_maximum, receive_maximum)),
            session_seconds=lower(self.session_seconds, session_seconds),
        )


def given_limits(
    packet_size: int, receive_maximum: int, session: timedelta = timedelta()
) -> Limits:
    """Check the flags, and return what they say."""
    if 0 < packet_size < _SMALLEST_LIMIT:
        raise FarshoreError("--mqtt-max-packet-size must be 0, or at least 128Ki")
    if receive_maximum < 1:
        raise FarshoreError("--mqtt-receive-maximum must be at least 1")
    seconds = round(session.total_seconds())
    return Limits().lowered(packet_size or None, receive_maximum, seconds or None)
