"""Cryptographic random numbers that can be read in blocks, from any place, again and again."""

import hmac

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from numpy.typing import NDArray

_WORDS_A_BLOCK = 4


def derived(key: bytes, purpose: str) -> bytes:
    return hmac.digest(key, purpose.encode(), "sha256")


def words(key: bytes, start: int, count: int) -> NDArray[np.uint32]:
    """Return part of the key stream of AES-256 in counter mode."""
    block, skipped = divmod(start, _WORDS_A_BLOCK)
    cipher = Cipher(algorithms.AES(key), modes.CTR(block.to_bytes(16, "big"))).encryptor()
    return np.frombuffer(cipher.update(bytes(4 * (skipped + count))), "<u4")[skipped:]


def normals(key: bytes, start: int, count: int) -> NDArray[np.float64]:
    """Return standard normal numbers.

    Each is half the sum of four, which hides the gaps between floating-point values that would
    give the noise away (Holohan and Braghin, 2021).
    """
    bits = words(key, 8 * start, 8 * count).view("<u8") >> np.uint64(11)
    uniform = (bits.reshape(count, 2, 2) + 0.5) / 2**53
    radius, angle = np.sqrt(-2 * np.log(uniform[..., 0])), 2 * np.pi * uniform[..., 1]
    result: NDArray[np.float64] = (radius * (np.cos(angle) + np.sin(angle))).sum(axis=1) / 2
    return result
