"""Timing a call, and printing results as Markdown."""

import collections
import time

TABLES = []  # all that this process has printed


def best_time(call, repeats=5):
    """The shortest of several runs, in seconds."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return min(times)


def microseconds_each(call, items, repeats=3):
    """For a call on each item in turn."""
    call(items[0])
    return 1e6 * best_time(lambda: collections.deque(map(call, items), 0), repeats) / len(items)


def _cell(value):
    if value is None:
        return ""
    if isinstance(value, int):
        return f"{value:,}"
    if not isinstance(value, float):
        return str(value)
    if abs(value) >= 100:
        return f"{value:,.0f}"
    return f"{value:.1f}" if abs(value) >= 3 else f"{value:.3g}"


def markdown(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(_cell, line))} |\n" for line in lines)


def table(header, rows):
    rows = [[cell.item() if hasattr(cell, "item") else cell for cell in row] for row in rows]
    TABLES.append({"header": list(header), "rows": rows})
    print(markdown(header, rows), flush=True)
