"""Draws curves as text, for a terminal."""

from collections.abc import Mapping, Sequence

_HEIGHT, _WIDTH, _LEAST_WIDTH = 8, 60, 24

Points = Sequence[tuple[int, float]]


def chart(curves: Mapping[str, Points], style: str) -> str:
    """Draw each curve with the character that is its key. Where two meet, there is a `*`.

    `style` formats the values on the axis.
    """
    xs, ys = ([point[at] for each in curves.values() for point in each] for at in (0, 1))
    first, last, low, high = int(min(xs)), int(max(*xs, min(xs) + 1)), min(ys), max(ys)
    spacing = max(2, _LEAST_WIDTH // (last - first))  # A few rounds are spread out evenly.
    width = min(_WIDTH, spacing * (last - first) + 1)
    rows = [[" "] * width for _ in range(_HEIGHT)]
    for mark, points in curves.items():
        for x, y in points:
            at = round((x - first) / (last - first) * (width - 1))
            row = rows[round((high - y) / ((high - low) or 1) * (_HEIGHT - 1))]
            row[at] = mark if row[at] in (" ", mark) else "*"
    labels = [format(high, style), *[""] * (_HEIGHT - 2), format(low, style)]
    lines = [
        f"{label:>9} |{''.join(row)}".rstrip() for label, row in zip(labels, rows, strict=True)
    ]
    return "\n".join([*lines, f"{'+':>11}{'-' * width}", f"{first:>12}{last:>{width - 1}}"])
