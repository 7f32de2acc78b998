"""Credentials for a repo."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from yarl import URL

from farshore.domains.platform.failures import FetchFailed


@dataclass(frozen=True)
class Login:
    authorization: str = field(default="", repr=False)
    """The value of the Authorization header."""
    authority: str = ""
    """A certificate to trust, in place of the system's."""

    @classmethod
    def from_secret(cls, name: str, values: Mapping[str, bytes]) -> Self:
        # A value made by `echo` or from a file ends in a newline.
        text = {key: value.decode(errors="replace").strip("\r\n") for key, value in values.items()}
        if token := text.get("bearerToken"):
            if not (token.isascii() and token.isprintable()):
                raise FetchFailed(f"the bearerToken of the Secret {name} is not one line of text")
            return cls(f"Bearer {token}", text.get("ca.crt", ""))
        if "username" in text and "password" in text:
            return cls(_basic(text["username"], text["password"]), text.get("ca.crt", ""))
        if "ca.crt" in text:
            return cls(authority=text["ca.crt"])
        raise FetchFailed(f"the Secret {name} needs username and password, bearerToken or ca.crt")

    def header_for(self, url: URL) -> str:
        in_url = _basic(url.user or "", url.password or "") if url.user or url.password else ""
        return self.authorization or in_url


def _basic(user: str, password: str) -> str:
    return f"Basic {base64.b64encode(f'{user}:{password}'.encode()).decode()}"
