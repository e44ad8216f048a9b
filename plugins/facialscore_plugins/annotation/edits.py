"""Reads marks back into rows, and carries a coder's edits through them.

A mark's details say what it `_was`: its exact begin and end, and its text. What still shows as it
was comes back exactly. Anything else was edited, and the edit wins.
"""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate, product
from typing import Any

import orjson

from facialscore import PHASES

from .sheet import ENDS, INNER, Lane, Mark, Row

STILL = ("rest", "unknown")
_WAS_TYPES = set(product((float, int), (float, int), (str,)))
_NEAR = 0.501  # steps of time by which rounding may move an end


def parse_details(text: str) -> list[Row]:
    """One object or, where marks were joined, several. Raises ValueError if it is neither."""
    try:
        return [checked(orjson.loads(text))]
    except orjson.JSONDecodeError:
        found, rest = [], text.strip()
        while rest:
            each, size = json.JSONDecoder().raw_decode(rest)
            found.append(each)
            rest = rest[size:].lstrip()
    return [checked(each) for each in found]


def checked(details: Any) -> Row:
    was = details.get("_was") if type(details) is dict else None
    if type(was) is not list or tuple(map(type, was)) not in _WAS_TYPES:
        raise ValueError(f"{details} does not say what its annotation was")
    return details


def _joined(parts: Sequence[Row], text: str) -> Row:
    """The details of marks that became one: the first one's begin, and the last one's end."""
    parts = sorted(parts, key=lambda each: each["_was"][0])
    main = max(parts, key=lambda each: (each["_was"][2] == text, each["_was"][1] - each["_was"][0]))
    row = {key: value for key, value in main.items() if not key.startswith(("begin_", "end_"))}
    for end, part in zip(ENDS, (parts[0], parts[-1]), strict=True):
        row |= {key: value for key, value in part.items() if key.startswith(f"{end}_")}
    if any(part["_was"][2] != text for part in parts):
        row["_retyped"] = True
    return row | {"_was": (parts[0]["_was"][0], parts[-1]["_was"][1], main["_was"][2])}


def rows_of(lane: Lane, role: str, grain: float) -> list[Row]:
    """Each row has `_was`, which is None for a new mark, and `_retyped` if its text is new."""
    rows = [_row(mark, role, grain) for mark in lane.marks]
    if role == "phases":
        _hand_over_at_splits(rows, grain)
    return rows


def _said(text: str, role: str) -> Row:
    """The column that a mark's text gives."""
    if role == "modes":
        return {"mode": int(text) if text.isdecimal() else None}
    if role == "phases" and text.lower() in PHASES:
        return {"phase": text.lower()}
    return {"label": text or None}


def _row(mark: Mark, role: str, grain: float) -> Row:
    begin, end, text, parts, known = mark
    text = text.strip()
    row = {"begin": begin, "end": end, **_said(text, role), **(known or {})}
    if not parts:
        return row | {"_was": None, "_retyped": True}
    details = parts[0] if len(parts) == 1 else _joined(parts, text)
    was_begin, was_end, was_text = details["_was"]
    if text != was_text:
        details = {k: v for k, v in details.items() if k not in ("label", "phase")}
        details["_retyped"] = True
    row |= details
    near = grain * _NEAR
    if abs(begin - was_begin) <= near and abs(end - was_end) <= near:
        row["begin"], row["end"] = was_begin, was_end
    else:
        _place(row, grain)
    return row


def _place(row: Row, grain: float) -> None:
    """Tell an end that was moved from one that was shifted with the rest, or only rounded."""
    begin, end, _ = row["_was"]
    near = grain * _NEAR
    first, last = row["begin"] - begin, row["end"] - end
    if end - begin < grain and row["end"] - row["begin"] < grain * 1.001:  # widened to be seen
        last, row["end"] = first, row["begin"] + end - begin
    for name, time, change in (("begin", begin, first), ("end", end, last)):
        if abs(change) <= near:
            row[name] = time
        elif abs(first - last) > 2 * near:  # placed by hand, not shifted with the rest
            row.pop(f"{name}_sd", None)
            if row.get(f"{name}_status") == "interpolated":
                del row[f"{name}_status"]
    if abs(first) > near and abs(first - last) <= 2 * near:
        row["_shift"] = first


def _hand_over_at_splits(rows: list[Row], grain: float) -> None:
    """If another mark now has the end that this one had, that end has not moved: it is theirs."""
    for side, end in enumerate(ENDS):
        edited = [r for r in rows if r["_was"] and r[end] != r["_was"][side] and "_shift" not in r]
        holders = {round(row[end] / grain): row for row in rows} if edited else {}
        for row in edited:
            time = row["_was"][side]
            if (holder := holders.get(round(time / grain))) and holder is not row:
                holder[end] = time
                if status := row.pop(f"{end}_status", None):
                    holder[f"{end}_status"] = status
                row["_was"] = [row[end] if n == side else old for n, old in enumerate(row["_was"])]


def follow(intervals: list[Row], events: list[Row]) -> None:
    """A boundary that was moved on one mark moves on every other that shared it."""
    rows = [row for row in (*events, *intervals) if row["_was"]]
    moved = {
        row["_was"][side]: row[end]
        for row in rows
        for side, end in enumerate(ENDS)
        if row[end] != row["_was"][side]
    }
    for row in rows if moved else ():
        begin, end = (
            moved.get(row[name], row[name]) if row[name] == row["_was"][side] else row[name]
            for side, name in enumerate(ENDS)
        )
        if begin <= end:
            row["begin"], row["end"] = begin, end
        for name in INNER:
            if (time := row.get(name)) is not None:
                time = moved.get(time, time + row.get("_shift", 0))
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
    innermost, changed = _finder(events), set()
    any_new = any(event["_was"] is None for event in events)
    for row in intervals:
        own = known.get(row.get("event", -1))
        if own and row.get("_retyped"):
            changed.add(own["event"])
        if row.get("phase") in STILL and row.get("_retyped"):
            own = None
        elif not own and row.get("phase") not in (None, *STILL):
            looks = row.get("_retyped") or any_new or own is not None
            own = innermost(row) if looks else None
            changed |= {own["event"]} if own else set()
        row["event"] = own["event"] if own else None
        row.setdefault("label", own["label"] if own else None)
    return changed


def _finder(events: list[Row]) -> Callable[[Row], Row | None]:
    """A function that finds the shortest event around a row's middle."""
    events = sorted(events, key=lambda event: event["begin"])
    begins = [event["begin"] for event in events]
    reached = list(accumulate((event["end"] for event in events), max))

    def innermost(row: Row) -> Row | None:
        middle = (row["begin"] + row["end"]) / 2
        near = events[bisect_left(reached, middle) : bisect_right(begins, middle)]
        around = (event for event in near if middle <= event["end"])
        return min(around, key=lambda event: event["end"] - event["begin"], default=None)

    return innermost
