"""Reads marks back into rows, and carries a coder's edits through them.

A mark's details say what it `was`: its exact begin and end, and its text. What still shows as it
was comes back exactly. Anything else was edited, and the edit wins.
"""

import json
from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import Any

import orjson

from facialscore import PHASES

from .sheet import ENDS, INNER, Lane, Mark, Row

STILL = ("rest", "unknown")


def parse_details(text: str) -> list[Row]:
    """One object or, where marks were joined, several. Raises ValueError if it is neither."""
    try:
        found = [orjson.loads(text)]
    except orjson.JSONDecodeError:
        found, rest = [], text.strip()
        while rest:
            each, size = json.JSONDecoder().raw_decode(rest)
            found.append(each)
            rest = rest[size:].lstrip()
    return [checked(each) for each in found]


def checked(details: Any) -> Row:
    match details:
        case {"was": [float() | int(), float() | int(), str()]}:
            return details
    raise ValueError(f"{details} does not say what its annotation was")


def _joined(parts: Sequence[Row], text: str) -> Row:
    """The details of marks that became one: the first one's begin, and the last one's end."""
    parts = sorted(parts, key=lambda each: each["was"][0])
    main = max(parts, key=lambda each: (each["was"][2] == text, each["was"][1] - each["was"][0]))
    row = {key: value for key, value in main.items() if not key.startswith(("begin_", "end_"))}
    for end, part in zip(ENDS, (parts[0], parts[-1]), strict=True):
        row |= {key: value for key, value in part.items() if key.startswith(f"{end}_")}
    if any(part["was"][2] != text for part in parts):
        row["retyped"] = True
    return row | {"was": (parts[0]["was"][0], parts[-1]["was"][1], main["was"][2])}


def rows_of(lane: Lane, role: str, grain: float) -> list[Row]:
    """Each row has `was`, which is None for a new mark, and `retyped` if its text is new."""
    rows = [_row(mark, role, grain) for mark in lane.marks]
    if role == "phases":
        _hand_over_at_splits(rows, grain)
    return rows


def _row(mark: Mark, role: str, grain: float) -> Row:
    text = mark.text.strip()
    said: Row = {"label": text or None}
    if role == "modes":
        said = {"mode": int(text) if text.isdecimal() else None}
    elif role == "phases" and text.lower() in PHASES:
        said = {"phase": text.lower()}
    row = {"begin": mark.begin, "end": mark.end, "was": None, **said, **(mark.known or {})}
    if not (parts := mark.details):
        return row | {"retyped": True}
    details = parts[0] if len(parts) == 1 else _joined(parts, text)
    begin, end, was_text = details["was"]
    if text != was_text:
        details = {k: v for k, v in details.items() if k not in ("label", "phase")}
        details["retyped"] = True
    row |= details
    near = grain * 0.501
    first, last = mark.begin - begin, mark.end - end
    if end - begin < grain and mark.end - mark.begin < grain * 1.001:  # widened to be seen
        last, row["end"] = first, mark.begin + end - begin
    for name, time, change in (("begin", begin, first), ("end", end, last)):
        if abs(change) <= near:
            row[name] = time
        elif abs(first - last) > 2 * near:  # placed by hand, not shifted with the rest
            row.pop(f"{name}_sd", None)
            if row.get(f"{name}_status") == "interpolated":
                del row[f"{name}_status"]
    if abs(first) > near and abs(first - last) <= 2 * near:
        row["shift"] = first
    return row


def _hand_over_at_splits(rows: list[Row], grain: float) -> None:
    """If another mark now has the end that this one had, that end has not moved: it is theirs."""
    for side, end in enumerate(ENDS):
        edited = [r for r in rows if r["was"] and r[end] != r["was"][side] and "shift" not in r]
        holders = {round(row[end] / grain): row for row in rows} if edited else {}
        for row in edited:
            time = row["was"][side]
            if (holder := holders.get(round(time / grain))) and holder is not row:
                holder[end] = time
                if status := row.pop(f"{end}_status", None):
                    holder[f"{end}_status"] = status
                row["was"] = [row[end] if n == side else old for n, old in enumerate(row["was"])]


def follow(intervals: list[Row], events: list[Row]) -> None:
    """A boundary that was moved on one mark moves on every other that shared it."""
    rows = [row for row in (*events, *intervals) if row["was"]]
    moved = {
        row["was"][side]: row[end]
        for row in rows
        for side, end in enumerate(ENDS)
        if row[end] != row["was"][side]
    }
    for row in rows if moved else ():
        begin, end = (
            moved.get(row[name], row[name]) if row[name] == row["was"][side] else row[name]
            for side, name in enumerate(ENDS)
        )
        if begin <= end:
            row["begin"], row["end"] = begin, end
        for name in INNER:
            if (time := row.get(name)) is not None:
                time = moved.get(time, time + row.get("shift", 0))
                row[name] = min(max(time, row["begin"]), row["end"])


def link(intervals: list[Row], events: list[Row], numbers: Callable[[int | None], int]) -> set[int]:
    """Give each phase its event and label. Returns the events whose phases were changed.

    `numbers(old)` gives an event's number in the score, which is `old` unless that is taken.
    """
    known: dict[int, Row] = {}
    for event in events:
        old = event.get("event")
        event["event"] = numbers(old)
        if old is not None:  # {}: the event was split or copied, so time must decide
            known[old] = {} if old in known else event
    events = sorted(events, key=lambda event: event["begin"])
    begins, changed = [event["begin"] for event in events], set()
    any_new = any(event["was"] is None for event in events)
    for row in intervals:
        own = known.get(row.get("event", -1))
        if own and row.get("retyped"):
            changed.add(own["event"])
        if row.get("phase") in STILL and row.get("retyped"):
            own = None
        elif not own and row.get("phase") not in (None, *STILL):
            looks = row.get("retyped") or any_new or own is not None
            own = _innermost(row, events[: bisect_right(begins, row["end"])]) if looks else None
            changed |= {own["event"]} if own else set()
        row["event"] = own["event"] if own else None
        row.setdefault("label", own["label"] if own else None)
    return changed


def _innermost(row: Row, events: list[Row]) -> Row | None:
    middle = (row["begin"] + row["end"]) / 2
    around = (event for event in events if event["begin"] <= middle <= event["end"])
    return min(around, key=lambda event: event["end"] - event["begin"], default=None)
