"""How a request to the API server can fail."""

from collections.abc import Sequence

import msgspec

from farshore.core.errors import FarshoreError, shorten


class ConfigError(FarshoreError):
    """The kubeconfig, or a file or program that it names, is unusable."""


class KubeError(FarshoreError):
    """A request failed."""


class Unreachable(KubeError):
    """No whole answer came. A write may or may not have been made."""


class TooLarge(KubeError):
    def __init__(self, limit: int) -> None:
        super().__init__(f"the server's answer is larger than the limit of {limit >> 20} MiB")


class Cause(msgspec.Struct, frozen=True):
    """One of the faults that the server's validation found."""

    field: str = ""
    message: str = ""


class ApiError(KubeError):
    """The API server answered with an error."""

    def __init__(self, code: int, message: str, causes: Sequence[Cause] = ()) -> None:
        super().__init__(message)
        self.code = code
        self.causes = causes


class Invalid(ApiError):
    """The content was refused."""


class Denied(Invalid):
    """The content is valid, but an admission rule or a port in use refuses it for now."""


class Forbidden(ApiError):
    """Refused by RBAC, a quota or an admission rule, any of which may change."""


class NotFound(ApiError):
    pass


class Conflict(ApiError):
    """The object has changed, or already exists: the writer's view was stale."""


class Expired(ApiError):
    """The server no longer has the history that a watch or a list's next page needs."""


_BY_CODE = {
    400: Invalid,
    403: Forbidden,
    404: NotFound,
    409: Conflict,
    410: Expired,
    413: Invalid,
    422: Invalid,
}

# These arrive as internal errors, though only the content is at fault.
_INVALID_CONTENT = ("request is too large", "larger than max", "failed to create typed patch")
_DENIALS = ("admission webhook", "ValidatingAdmissionPolicy", "already allocated")


class _Details(msgspec.Struct, frozen=True):
    causes: tuple[Cause, ...] = ()


class _Status(msgspec.Struct):
    message: str
    code: int = 0
    details: _Details | None = None


def api_error(code: int, body: bytes) -> ApiError:
    """Build the error for a failed response, or for the Status in a watch's ERROR event."""
    try:
        status = msgspec.json.decode(body, type=_Status)
    except (msgspec.DecodeError, UnicodeDecodeError):
        status = _Status(f"HTTP {code}: {body.decode(errors='replace').strip()}")
    code = status.code or code
    if any(sign in status.message for sign in _INVALID_CONTENT):
        return Invalid(code, shorten(status.message))
    if "Too large resource version" in status.message:
        return Expired(code, status.message)
    if _BY_CODE.get(code) is Invalid and any(each in status.message for each in _DENIALS):
        return Denied(code, shorten(status.message))
    causes = status.details.causes if status.details else ()
    return _BY_CODE.get(code, ApiError)(code, shorten(status.message), causes)


def names_quota(message: str) -> bool:
    """Whether a message passes on the API server's refusal for a ResourceQuota."""
    return "exceeded quota" in message or "failed quota" in message
