"""What the dashboard shows of a run's settings and metrics, alone and beside others."""

from collections.abc import Sequence
from typing import Any

from farshore.client.comparison import differing, metric_names, settings_of, shown
from farshore.core.errors import printable, shorten
from farshore.dashboard.board import Board, Entry
from farshore.runtime.progress import Named, Runnable, Table

MOST_COMPARED = 8
_MOST_SETTINGS = 100


def tables_of(board: Board, entry: Entry) -> list[dict[str, Any]]:
    tables = list(entry.view.tables(entry.obj, board.cluster))
    if isinstance(entry.view, Runnable) and entry.view.all_rounds:
        settings = list(settings_of(entry.obj, with_env=False).items())[:_MOST_SETTINGS]
        rows = [[path, shown(value)] for path, value in settings]
        tables.append(Table("Settings", ["Field", "Value"], rows))
    return [_table(board, entry, each) for each in tables if each.rows]


def comparison(board: Board, links: Sequence[str]) -> dict[str, Any] | None:
    entries = [entry for link in links[:MOST_COMPARED] if (entry := board.at(link))]
    if not (entries := [each for each in entries if each.step.rounds]):
        return None
    settings = [settings_of(each.obj, with_env=False) for each in entries]
    paths = differing(settings)[:_MOST_SETTINGS]
    rows = [[path, *(shown(each.get(path)) for each in settings)] for path in paths]
    table = Table("Settings that differ", ["Field", *(each.obj.name for each in entries)], rows)
    return {
        "runs": [{"name": each.obj.name, "rounds": each.step.rounds} for each in entries],
        "metrics": metric_names([each.step.rounds for each in entries]),
        "settings": _table(board, entries[0], table) if rows else None,
    }


def _table(board: Board, beside: Entry, table: Table) -> dict[str, Any]:
    def cell(value: str | Named) -> dict[str, str | None]:
        if isinstance(value, Named):
            return {"name": printable(value.name), "link": board.link_to(value, beside)}
        return {"name": printable(shorten(value, 400))}

    rows = [list(map(cell, row)) for row in table.rows]
    return {"title": table.title, "note": table.note, "headings": table.headings, "rows": rows}
