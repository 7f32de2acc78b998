"""Key agreement, sealing and Shamir's secret sharing, for secure aggregation."""

import hashlib
import secrets
from collections.abc import Collection, Mapping

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from farshore.privacy.protocol import Refused, Terms

SHARE_SIZE = 66
_PRIME = 2**521 - 1
_NONCE_SIZE = 12


def new_secret() -> bytes:
    return secrets.token_bytes(32)


def public_key(private: bytes) -> bytes:
    return X25519PrivateKey.from_private_bytes(private).public_key().public_bytes_raw()


def bound(secret: bytes, terms: Terms, *purpose: str) -> bytes:
    """Derive a key that serves one purpose, in one try of one round."""
    return HKDF(hashes.SHA256(), 32, None, msgspec.json.encode([terms, purpose])).derive(secret)


def agreed(private: bytes, public: bytes, terms: Terms, *purpose: str) -> bytes:
    try:
        peer = X25519PublicKey.from_public_bytes(public)
        return bound(X25519PrivateKey.from_private_bytes(private).exchange(peer), terms, *purpose)
    except ValueError:
        raise Refused("a public key is not valid") from None


def seal(key: bytes, content: bytes) -> bytes:
    nonce = secrets.token_bytes(_NONCE_SIZE)
    return nonce + AESGCM(key).encrypt(nonce, content, None)


def unseal(key: bytes, sealed: bytes) -> bytes:
    try:
        return AESGCM(key).decrypt(sealed[:_NONCE_SIZE], sealed[_NONCE_SIZE:], None)
    except (InvalidTag, ValueError):
        raise Refused("a share fails its authentication") from None


def split(secret: bytes, holders: Collection[str], threshold: int) -> dict[str, bytes]:
    """Share a secret together with its hash, by which a wrong rebuilding shows."""
    value = int.from_bytes(secret + hashlib.sha256(secret).digest(), "big")
    coefficients = [*(secrets.randbelow(_PRIME) for _ in range(threshold - 1)), value]

    def share(place: int) -> bytes:
        total = 0
        for coefficient in coefficients:
            total = (total * place + coefficient) % _PRIME
        return total.to_bytes(SHARE_SIZE, "big")

    return {holder: share(_place(holder)) for holder in holders}


def combine(shares: Mapping[str, bytes]) -> bytes | None:
    """Return the secret, or None if the shares are too few or wrong."""
    points, total = {_place(k): int.from_bytes(v, "big") for k, v in shares.items()}, 0
    for place, value in points.items():
        above, below = value, 1
        for other in points.keys() - {place}:
            above, below = above * other % _PRIME, below * (other - place) % _PRIME
        total = (total + above * pow(below, -1, _PRIME)) % _PRIME
    secret, check = (found := total.to_bytes(SHARE_SIZE, "big"))[2:34], found[34:]
    return secret if hashlib.sha256(secret).digest() == check else None


def _place(holder: str) -> int:
    return int.from_bytes(hashlib.sha256(holder.encode()).digest()[:16], "big") + 1
