"""The operator's side of a secure round's last stage: it rebuilds the masks that do not cancel."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import msgspec

from farshore.core.errors import FarshoreError
from farshore.privacy import secrets
from farshore.privacy.masks import Mask, own_mask, pair_mask
from farshore.privacy.protocol import Refused, Revelation, Transcript


@dataclass(frozen=True)
class Unmasker:
    private_key: bytes

    def masks(self, transcript: Transcript) -> list[Mask]:
        terms, shares = transcript.terms, defaultdict[str, dict[str, bytes]](dict)
        for holder, revelation in transcript.revelations.items():
            for owner, share in self._opened(transcript, holder, revelation).items():
                shares[owner][holder] = share

        def secret_of(owner: str) -> bytes:
            held = dict(islice(shares[owner].items(), terms.threshold))
            if len(held) < terms.threshold or not (secret := secrets.combine(held)):
                raise FarshoreError(f"too few good shares came to take off the masks of {owner}")
            return secret

        masks = [own_mask(secret_of(name), terms, name) for name in transcript.survivors]
        for name in transcript.dropped:
            peers = [each for each in transcript.survivors if each in transcript.neighbours[name]]
            private = secret_of(name) if peers else b""
            if peers and secrets.public_key(private) != transcript.keys[name].masking:
                raise FarshoreError(f"{name} has shared another key than its own")
            masks += (
                pair_mask(private, transcript.keys[peer].masking, terms, peer, name)
                for peer in peers
            )
        return masks

    def _opened(
        self, transcript: Transcript, holder: str, given: Revelation
    ) -> Mapping[str, bytes]:
        with suppress(Refused, msgspec.DecodeError):
            key = secrets.agreed(self.private_key, given.sender, transcript.terms, "reveal", holder)
            return msgspec.msgpack.decode(secrets.unseal(key, given.sealed), type=dict[str, bytes])
        return {}
