"""Finds kinds and objects by the names that users give them."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import msgspec

from farshore.client.manifests import Document
from farshore.core.errors import FarshoreError
from farshore.domains import load_domains
from farshore.kube.client import Client
from farshore.kube.errors import Forbidden
from farshore.kube.objects import Key, Kind, Object
from farshore.models.api import API_VERSION
from farshore.runtime.crd import Definition
from farshore.runtime.progress import Named, View

VIEWS: list[View[Any]] = [
    view for each in load_domains() for view in (*each.runnables, *each.views)
]
# The optional CRDs have the names of other operators' own, so they are never installed unasked.
INSTALL_CRDS = "`farshore crds | kubectl apply --server-side --selector '!farshore-optional' -f -`"
DOMAIN_OF = {view.kind: e.name for e in load_domains() for view in (*e.runnables, *e.views)}
DEFINITIONS = {
    definition.kind: definition
    for each in load_domains()
    for definition in (*each.definitions, *each.legacy_definitions)
}


@dataclass(frozen=True)
class Found:
    view: View[Any]
    obj: Object

    @property
    def key(self) -> Key:
        return self.obj.key

    def __str__(self) -> str:
        return str(Named(self.view.kind.name, self.obj.name))


def full_name(kind: Kind[Object]) -> str:
    """Return a kind's name with its group, since two groups may have a kind of one name."""
    return f"{kind.plural}.{kind.group}"


def api_versions(view: View[Any]) -> list[str]:
    return DEFINITIONS[view.kind].api_versions


def definition_of(document: Document) -> Definition | None:
    version, name = document.manifest["apiVersion"], document.manifest["kind"]
    namesakes = (each for kind, each in DEFINITIONS.items() if kind.name == name)
    return next((each for each in namesakes if version in each.api_versions), None)


def view_of(document: Document) -> View[Any] | None:
    version, name = document.manifest["apiVersion"], document.manifest["kind"]
    return next((v for v in VIEWS if v.kind.name == name and version in api_versions(v)), None)


def views_called(word: str) -> list[View[Any]]:
    """Find kinds by any name that kubectl accepts, or else by the name of a section."""
    name, _, group = word.lower().partition(".")
    by_kind = [view for view in VIEWS if name in _names(view) and group in ("", view.kind.group)]
    return by_kind or [view for view in VIEWS if view.section.lower() in (word.lower(), f"{word}s")]


def kind_words() -> list[str]:
    return sorted({word for view in VIEWS for word in (view.kind.plural, view.section.lower())})


async def served(client: Client, views: Sequence[View[Any]] = VIEWS) -> list[View[Any]]:
    """Return the kinds whose CRDs are installed."""
    versions = list({view.kind.api_version for view in views})
    kinds = dict(zip(versions, await asyncio.gather(*map(client.served, versions)), strict=True))
    return [view for view in views if view.kind.name in kinds[view.kind.api_version]]


async def require_served(client: Client, word: str = "") -> list[View[Any]]:
    """Return the installed kinds that `word` names, or all. Fail if there are none."""
    if not (views := views_called(word) if word else VIEWS):
        close = get_close_matches(word.lower(), kind_words(), 1)
        hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(kind_words())}"
        raise FarshoreError(f"there is no kind {word}; {hint}")
    if not (found := await served(client, views)):
        raise FarshoreError(
            f"the cluster has no CRD for {word or 'any kind of ours'}; "
            f"install them with {INSTALL_CRDS}"
        )
    return found


async def find(client: Client, words: Sequence[str]) -> list[Found]:
    """Find the objects that `NAME...`, `KIND/NAME...` or `KIND NAME...` name."""
    if len(words) > 1 and "/" not in "".join(words) and views_called(words[0]):
        words = [f"{words[0]}/{name}" for name in words[1:]]
    return [await _find(client, *word.rpartition("/")[::2]) for word in words]


async def find_one(client: Client, words: Sequence[str]) -> Found:
    if len(words) > 1 and (len(words) > 2 or not views_called(words[0])):
        await require_served(client, words[0] if len(words) == 2 and "/" not in words[0] else "")
        raise FarshoreError("name one object, as NAME, KIND/NAME or KIND NAME")
    return (await find(client, words))[0]


def _names(view: View[Any]) -> list[str]:
    return [view.kind.name.lower(), view.kind.plural, *DEFINITIONS[view.kind].short_names]


async def _find(client: Client, word: str, name: str) -> Found:
    views, key = await require_served(client, word), Key(client.rest_config.namespace, name)
    if name in ("", ".", ".."):
        raise FarshoreError(f"{name!r} is not a name")
    refusals: list[Forbidden] = []

    async def get(view: View[Any]) -> Found | None:
        try:
            obj = await client.get(view.kind, key)
        except Forbidden as error:
            refusals.append(error)
            return None
        except msgspec.ValidationError as error:
            raise FarshoreError(f"{Named(view.kind.name, name)} cannot be read: {error}") from None
        return Found(view, obj) if obj else None

    found = [each for each in await asyncio.gather(*map(get, views)) if each]
    # A Model and its rollout often have the name of the job that makes it.
    found = [each for each in found if each.view.kind.api_version != API_VERSION] or found
    if len(found) == 1:
        return found[0]
    if found:
        names = [str(each) for each in found]
        if len(set(names)) < len(names):
            names = [f"{full_name(each.view.kind)}/{name}" for each in found]
        raise FarshoreError(f"{name} could be {' or '.join(names)}; name one of them")
    if len(refusals) == len(views):
        raise refusals[0]
    what = f"no {word} {name}" if word else f"nothing called {name}"
    unseen = ", among the kinds that you may read" if refusals else ""
    close = [] if word else get_close_matches(name, kind_words(), 1, 0.8)
    hint = f"; did you mean the kind {close[0]}?" if close else ""
    raise FarshoreError(f"there is {what} in the namespace {key.namespace}{unseen}{hint}")
