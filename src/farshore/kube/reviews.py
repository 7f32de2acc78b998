"""Asks the API server who somebody is, and what they may do."""

import msgspec

from farshore.kube.client import Client
from farshore.kube.kinds import ACCESS_REVIEW, OWN_ACCESS_REVIEW, TOKEN_REVIEW
from farshore.kube.objects import Key, Kind, Manifest, Model, Object


class User(Model, frozen=True):
    username: str = ""
    uid: str = ""
    groups: tuple[str, ...] = ()
    extra: dict[str, tuple[str, ...]] = {}


class _Answer(Model, frozen=True):
    authenticated: bool = False
    user: User = User()
    allowed: bool = False


class _Review(Object, frozen=True):
    status: _Answer = _Answer()


def service_account(key: Key) -> User:
    groups = ("system:serviceaccounts", f"system:serviceaccounts:{key.namespace}")
    name = f"system:serviceaccount:{key.namespace}:{key.name}"
    return User(name, groups=(*groups, "system:authenticated"))


async def user_of(client: Client, token: str) -> User | None:
    answer = await _ask(client, TOKEN_REVIEW, {"token": token})
    return answer.user if answer.authenticated else None


async def is_allowed(client: Client, attributes: Manifest, user: User | None = None) -> bool:
    """Whether a user may do something. Without a user, ask about the client itself."""
    if user is None:
        return (await _ask(client, OWN_ACCESS_REVIEW, attributes)).allowed
    subject = msgspec.to_builtins(user)
    subject["user"] = subject.pop("username")
    return (await _ask(client, ACCESS_REVIEW, attributes | subject)).allowed


async def _ask(client: Client, kind: Kind[Object], spec: Manifest) -> _Answer:
    return (
        await client.create(kind.read_as(_Review), kind.manifest(Key("", ""), spec=spec))
    ).status
