"""Generates a dedicated SuperLink's credentials. The certificate authority's key is discarded."""

from collections.abc import Sequence

from farshore.core.errors import require_extra
from farshore.domains.federation.pod import orders


def generate_keys(hosts: Sequence[str], nodes: int) -> dict[str, bytes]:
    require_extra("operator", "cryptography")
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.hazmat.primitives.serialization import (
        Encoding,
        NoEncryption,
        PrivateFormat,
        PublicFormat,
    )

    from farshore.host.certificates import issue, new_authority

    authority = new_authority("farshore-federation")
    server = issue(authority, "superlink", hosts=hosts)
    files = {
        orders.AUTHORITY: authority.certificate,
        orders.CERTIFICATE: server.certificate,
        orders.CERTIFICATE_KEY: server.key,
    }
    for partition in range(nodes):
        key = ec.generate_private_key(ec.SECP384R1())
        # A SuperNode reads the first format, and the Control API takes the second.
        files[orders.private_key(partition)] = key.private_bytes(
            Encoding.PEM, PrivateFormat.OpenSSH, NoEncryption()
        )
        files[orders.public_key(partition)] = key.public_key().public_bytes(
            Encoding.PEM, PublicFormat.SubjectPublicKeyInfo
        )
    return files
