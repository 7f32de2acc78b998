"""What each page shows, as JSON. Long lists are filtered and paged here, not in the browser."""

import asyncio
import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from farshore.client.comparison import metric_names
from farshore.client.outputs import log_lines
from farshore.core.errors import printable, shorten
from farshore.dashboard.board import Board, Entry
from farshore.dashboard.connection import Connection
from farshore.dashboard.runs import comparison, tables_of
from farshore.formats.names import in_natural_order
from farshore.kube.errors import KubeError
from farshore.runtime.progress import Named, Runnable, State, Step, Why, trace

Json = dict[str, Any]
R = TypeVar("R")

PAGE_SIZE = 100
LOG_LINES = 500
_LOG_SECONDS = 3
_LONGEST_RESULT = 128 * 2**10
_MOST_EXPLAINED, _MOST_RECENT, _MOST_TILES = 12, 8, 24
_MOST_NODES, _MOST_EDGES = 1000, 4000
_SPARK_POINTS, _SPARK_KEYS = 40, ("round", "accuracy", "loss", "trainLoss")
_URGENCY = [State.FAILED, State.WAITING, State.RUNNING, State.SKIPPED, State.SUCCEEDED]


@dataclass(frozen=True)
class Query:
    """What the page's address asks for."""

    section: str = ""
    object: str = ""
    text: str = ""
    phase: str = ""
    page: int = 1
    step: str = ""
    """The step whose log is shown."""
    compare: str = ""
    """The links of the runs that are drawn over each other, separated by commas."""


async def page_for(connection: Connection, query: Query) -> Json:
    board = connection.board
    sections: dict[str, list[Entry]] = {}
    for view in board.views:
        sections.setdefault(view.section, []).extend(board.entries(view))
    if query.object:
        entry = board.at(query.object)
        body: Json = (
            {"object": await _object(board, entry, query)} if entry else _absence(board, query)
        )
    elif query.section:
        body = {"list": _list(sections.get(query.section, []), query)}
        body["comparison"] = comparison(board, query.compare.split(","))
    else:
        body = {"overview": await _overview(board, sections)}
    return body | {
        "server": str(board.cluster.client.transport.address.with_user(None).origin()),
        "namespace": board.cluster.namespace,
        "outage": printable(connection.outage),
        "confirmed": connection.confirmed,
        "troubles": [printable(each) for each in board.troubles()],
        "seesOperator": board.operators.is_known,
        "refused": board.refused(),
        "sections": [
            {"name": name, "total": len(entries), "phases": _tally(e.step for e in entries)}
            for name, entries in sections.items()
        ],
    }


def _absence(board: Board, query: Query) -> Json:
    """Say why a link leads to no object."""
    kind, _, key = query.object.partition("/")
    namespace, shown = key.partition("/")[0], board.cluster.namespace
    text = "It is not there, or has been deleted."
    if shown and namespace != shown:
        command = shlex.join(["farshore", "dashboard", "-n", namespace])
        text = (
            f"It would be in the namespace {namespace}, and this dashboard shows only {shown}. "
            f"`{command}` shows that one, and `farshore dashboard -A` shows all."
        )
    elif kind.partition(".")[0] in board.refused():
        text = "You may not list objects of its kind."
    return {"object": None, "absence": printable(text)}


async def _overview(board: Board, sections: dict[str, list[Entry]]) -> Json:
    ours = {view.kind.name for view in board.views}
    wholes = {
        name: _ordered(e for e in entries if not (e.obj.owner and e.obj.owner.kind in ours))
        for name, entries in sections.items()
    }
    everything = [entry for entries in wholes.values() for entry in entries]
    runs = _ordered(each for each in everything if isinstance(each.view, Runnable))
    staying = {
        name: sorted(entries, key=lambda each: _URGENCY.index(each.step.state))
        for name, entries in wholes.items()
        if entries and not isinstance(entries[0].view, Runnable)
    }
    return await _attention(board, everything) | {
        "runs": [_row(e) for e in sorted(runs, key=lambda e: e.step.state.finished)[:_MOST_RECENT]],
        "groups": [
            {"name": name, "total": len(entries), "rows": list(map(_row, entries[:_MOST_TILES]))}
            for name, entries in staying.items()
        ],
    }


async def _attention(board: Board, entries: Sequence[Entry]) -> Json:
    """List what needs attention. Only a few are explained, since that may cost requests."""
    unwell = [e for e in entries if e.step.state not in (State.SUCCEEDED, State.SKIPPED)]
    # Each section takes its turn, so that a thousand failed tasks don't hide a lost device.
    turns: Counter[str] = Counter()
    ranked = []
    for entry in sorted(unwell, key=lambda each: not trace(each.step).cause):
        turns[entry.view.section] += 1
        ranked.append((turns[entry.view.section], entry))
    asked = [entry for _, entry in sorted(ranked, key=lambda pair: pair[0])[:_MOST_EXPLAINED]]
    whys = await asyncio.gather(*map(board.why, asked))
    return {
        "attention": [
            _row(entry) | {"why": _why(board, entry, why)}
            for entry, why in zip(asked, whys, strict=True)
            if why.cause
        ],
        "unasked": len(unwell) - len(asked),
    }


def _list(entries: Sequence[Entry], query: Query) -> Json:
    def words(entry: Entry) -> str:
        return f"{entry.view.kind.name} {entry.obj.namespace} {_words(entry.step)}"

    return _paged(_ordered(entries), query, lambda entry: entry.step, words, _row)


async def _object(board: Board, entry: Entry, query: Query) -> Json:
    why = await board.why(entry)
    entry, deleted = board.with_deletions(entry)
    step, owner = entry.step, entry.obj.owner
    parent = owner and Named(owner.kind, owner.name)

    def part(pair: tuple[int, Step]) -> Json:
        depth, each = pair
        result = each.stored_result[1] if each.stored_result else each.result
        return _line(each) | {
            "depth": depth,
            "link": board.link_to(each.about, entry),
            "result": result and shorten(printable(result[:1000]), 200),
            "hasLog": each.log is not None,
        }

    parts = list(_below(step))
    return _row(entry) | {
        "section": entry.view.section,
        "owner": parent and {"name": str(parent), "link": board.link_to(parent, entry)},
        "why": _why(board, entry, why),
        "warnings": [printable(each) for each in step.warnings.values()],
        "rounds": step.rounds,
        "metrics": metric_names([step.rounds]),
        "tables": tables_of(board, entry),
        "graph": _graph(board, entry, deleted),
        "parts": _paged(parts, query, lambda pair: pair[1], lambda pair: _words(pair[1]), part),
        "partCount": len(parts),
        "log": await _log(board, step, query.step),
        "result": step.result and printable(step.result[:_LONGEST_RESULT]),
        # Reading the payload store takes a ticket, and so a write.
        "resultCommand": step.stored_result and _command(entry, "logs", str(step.about)),
        "modelCommand": step.model and _command(entry, "model", "get", step.model[1]),
    }


def _command(entry: Entry, *words: str) -> str:
    return printable(shlex.join(["farshore", *words, "-n", entry.obj.namespace]))


def _graph(board: Board, entry: Entry, deleted: set[str]) -> list[Json] | None:
    steps = entry.step.steps
    if len(steps) > _MOST_NODES or not 0 < sum(len(each.after) for each in steps) <= _MOST_EDGES:
        return None
    places = {each.name: place for place, each in enumerate(steps)}
    return [
        _line(each)
        | {
            "link": board.link_to(each.about, entry),
            "isDeleted": each.name in deleted or each.phase == "deleted",
            "after": sorted({places[name] for name in each.after if name in places}),
        }
        for each in steps
    ]


async def _log(board: Board, root: Step, name: str) -> Json | None:
    """Read the log of the named part, or else the object's own, or else the first one."""
    parts = [each for _, each in _below(root) if each.log]
    named = [each for each in parts if each.name == name]
    own = [each for each in parts if each.log == root.log]
    step = next(iter([*named, *own, *([root] if root.log else []), *parts]), None)
    if step is None or step.log is None or not board.is_connected:
        return None
    lines, error = [], ""
    try:
        async with asyncio.timeout(_LOG_SECONDS):
            async for _, text in log_lines(board.cluster.client, step.log, tail=LOG_LINES):
                lines.append(printable(shorten(text, 2000)))
    except (KubeError, TimeoutError) as failure:
        error = printable(str(failure)) or "The node did not answer"
    cut = len(lines) >= LOG_LINES
    return {"step": printable(step.name), "text": "\n".join(lines), "cut": cut, "error": error}


def _paged(
    items: Sequence[R],
    query: Query,
    step_of: Callable[[R], Step],
    words_of: Callable[[R], str],
    shown: Callable[[R], Json],
) -> Json:
    if terms := query.text.casefold().split():
        texts = (words_of(each).casefold() for each in items)
        pairs = zip(items, texts, strict=True)
        items = [each for each, text in pairs if all(term in text for term in terms)]
    phases = _tally(map(step_of, items))
    if query.phase:
        items = [each for each in items if step_of(each).phase == query.phase]
    pages = max(-(-len(items) // PAGE_SIZE), 1)
    page = min(max(query.page, 1), pages)
    start = (page - 1) * PAGE_SIZE
    rows = [shown(each) for each in items[start : start + PAGE_SIZE]]
    position = {"page": page, "pages": pages, "start": start, "total": len(items)}
    return position | {"phases": phases, "rows": rows}


def _ordered(entries: Iterable[Entry]) -> list[Entry]:
    """Sort jobs and tasks with the newest first, and other objects by owner and name."""

    def place(entry: Entry) -> tuple[float, str, str]:
        born = entry.obj.metadata.creation_timestamp
        age = -born.timestamp() if born and isinstance(entry.view, Runnable) else 0
        owner = entry.obj.owner.name if entry.obj.owner else entry.obj.name
        return age, entry.obj.namespace, in_natural_order(f"{owner} {entry.obj.name}")

    return sorted(entries, key=place)


def _tally(steps: Iterable[Step]) -> list[Json]:
    counts: Counter[str] = Counter()
    states: dict[str, State] = {}
    for step in steps:
        counts[step.phase] += 1
        if states.setdefault(step.phase, step.state) is not step.state:
            states[step.phase] = min(states[step.phase], step.state, key=_URGENCY.index)
    return [
        {"phase": printable(phase), "state": states[phase].name.lower(), "count": counts[phase]}
        for phase in sorted(counts, key=lambda phase: (_URGENCY.index(states[phase]), phase))
    ]


def _below(step: Step, depth: int = 0) -> Iterator[tuple[int, Step]]:
    for child in step.steps:
        yield depth, child
        yield from _below(child, depth + 1)


def _words(step: Step) -> str:
    return " ".join([step.name, step.phase, step.detail, *step.facts.values()])


def _line(step: Step) -> Json:
    return {
        "name": printable(step.name),
        "state": step.state.name.lower(),
        "phase": printable(step.phase),
        "detail": printable(shorten(step.detail, 400)),
    }


def _row(entry: Entry) -> Json:
    step = entry.step
    return _line(step) | {
        "kind": entry.view.kind.name,
        "namespace": entry.obj.namespace,
        "link": entry.link,
        "born": entry.obj.metadata.creation_timestamp,
        "facts": {name: printable(value) for name, value in step.facts.items()},
        "trend": [
            {key: each[key] for key in _SPARK_KEYS if key in each}
            for each in step.rounds[:: -max(len(step.rounds) // _SPARK_POINTS, 1)][::-1]
        ],
    }


def _why(board: Board, entry: Entry, why: Why) -> Json:
    path = [
        _line(step)
        | {
            "name": printable(str(step.about or step.name)),
            "link": board.link_to(step.about, entry),
        }
        for step in why.path
    ]
    return {"path": path, "cause": printable(why.cause), "advice": printable(why.advice)}
