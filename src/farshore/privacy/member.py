"""One device's side of one try of a secure round.

Each method changes the member, which must be saved before the method's reply is sent.
"""

import msgspec

from farshore.core.content import digest_of
from farshore.privacy import secrets
from farshore.privacy.masks import Mask, own_mask, pair_mask
from farshore.privacy.protocol import (
    INPUT,
    KEYS,
    SHARES,
    UNMASK,
    Keys,
    Refused,
    Request,
    Revelation,
    Terms,
)
from farshore.privacy.secrets import SHARE_SIZE


class Member(msgspec.Struct):
    name: str
    terms: Terms
    format: int = 1
    masking: bytes = msgspec.field(default_factory=secrets.new_secret)
    sealing: bytes = msgspec.field(default_factory=secrets.new_secret)
    seed: bytes = msgspec.field(default_factory=secrets.new_secret)
    requests: list[str] = []
    """The digest of the request of each stage that it has answered."""
    replies: dict[int, bytes] = {}
    peers: dict[str, Keys] = {}
    shares: dict[str, bytes] = {}
    """For itself and each neighbour, its share of the masking key and then that of the seed."""
    revealed: dict[str, bytes] = {}

    def has_answered(self, request: Request, least: int) -> bool:
        """Check that a request is in order. A stage may be repeated only with the same request."""
        if request.terms != self.terms:
            raise Refused("the terms of the round have changed")
        if min(self.terms.cohort, self.terms.threshold) < least:
            raise Refused(
                f"its owner's --require-secure-aggregation asks for {least} devices, and the "
                f"round would reveal a sum of {self.terms.threshold}. Raise minParticipants"
            )
        if request.stage > len(self.requests):
            raise Refused("a stage came out of order, or the device has lost its keys")
        if request.stage < len(self.requests) and self.requests[request.stage] != _digest(request):
            raise Refused("a stage came again with other content")
        return request.stage < len(self.requests)

    def answer(self, request: Request, least: int = 0) -> bytes:
        """Answer in any stage but `INPUT`."""
        if not self.has_answered(request, least):
            if request.stage == KEYS:
                self.replies[KEYS] = msgspec.json.encode(self._keys())
            elif request.stage == SHARES:
                self.replies[SHARES] = msgspec.json.encode(self._share(request))
            else:
                self._reveal(request)
            self.requests.append(_digest(request))
        if request.stage != UNMASK:
            return self.replies[request.stage]
        private = secrets.new_secret()
        key = secrets.agreed(private, request.reveal_to or b"", self.terms, "reveal", self.name)
        sealed = secrets.seal(key, msgspec.msgpack.encode(self.revealed))
        return msgspec.json.encode(Revelation(secrets.public_key(private), sealed))

    def masks(self, request: Request) -> list[Mask]:
        """Answer `INPUT`. The masks must go on one input only, which is saved with the member."""
        assert request.stage == INPUT == len(self.requests)
        if self.name in request.shares or not request.shares.keys() <= self.peers.keys():
            raise Refused("the list of shares names a stranger")
        self._check_count(len(request.shares) + 1)
        for peer, sealed in request.shares.items():
            self.shares[peer] = secrets.unseal(self._channel(peer, peer, self.name), sealed)
        self.requests.append(_digest(request))
        pairs = (
            pair_mask(self.masking, self.peers[peer].masking, self.terms, self.name, peer)
            for peer in request.shares
        )
        return [own_mask(self.seed, self.terms, self.name), *pairs]

    def _keys(self) -> Keys:
        return Keys(secrets.public_key(self.masking), secrets.public_key(self.sealing))

    def _share(self, request: Request) -> dict[str, bytes]:
        # The operator calls the device by its Proplet's name, which the device may not know.
        if not (names := [name for name, keys in request.keys.items() if keys == self._keys()]):
            raise Refused("the list of keys lacks the device's own")
        every_key = {key for each in request.keys.values() for key in (each.masking, each.sealing)}
        if len(every_key) < 2 * len(request.keys):
            raise Refused("the list of keys holds one twice")
        if len(request.keys) > self.terms.cohort:
            raise Refused("the list of keys is longer than the cohort")
        self._check_count(len(request.keys))
        self.name = names[0]
        self.peers, threshold = request.keys, self.terms.threshold
        of_key, of_seed = (
            secrets.split(each, self.peers, threshold) for each in (self.masking, self.seed)
        )
        self.shares = {self.name: of_key[self.name] + of_seed[self.name]}
        return {
            peer: secrets.seal(self._channel(peer, self.name, peer), of_key[peer] + of_seed[peer])
            for peer in self.peers
            if peer != self.name
        }

    def _reveal(self, request: Request) -> None:
        """Keep one share for each peer, and erase the rest, so that both are never given."""
        survivors = set(request.survivors)
        if self.name not in survivors:
            raise Refused("the list of survivors calls the device dropped")
        if not survivors <= self.shares.keys():
            raise Refused("the list of survivors names a stranger")
        self._check_count(len(survivors))
        self.revealed = {
            peer: both[SHARE_SIZE:] if peer in survivors else both[:SHARE_SIZE]
            for peer, both in self.shares.items()
        }
        self.masking = self.sealing = self.seed = b""
        self.shares = {}

    def _check_count(self, count: int) -> None:
        if count < self.terms.threshold:
            raise Refused(
                f"only {count} devices are left, and the threshold is {self.terms.threshold}"
            )

    def _channel(self, peer: str, sender: str, receiver: str) -> bytes:
        public = self.peers[peer].sealing
        return secrets.agreed(self.sealing, public, self.terms, "shares", sender, receiver)


def _digest(request: Request) -> str:
    """A restarted operator asks for the same shares under a new key of its own."""
    same = msgspec.structs.replace(request, reveal_to=None)
    return digest_of(msgspec.json.encode(same, order="sorted"))
