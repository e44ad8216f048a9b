"""When each of an ELAN file's annotations begins and ends, in milliseconds."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

Name = str | None


class Span(NamedTuple):
    begin: float
    end: float
    guessed_begin: bool = False
    guessed_end: bool = False


def spans_of(root: Element, tiers: list[Element]) -> dict[Element, Span]:
    """An annotation whose slots or parent are not in the file has no span."""
    slots = {each.get("TIME_SLOT_ID"): each.get("TIME_VALUE") for each in root.iter("TIME_SLOT")}
    times = {slot: float(value) for slot, value in slots.items() if value and value != "-1"}
    guessed = slots.keys() - times.keys()
    spans = {}
    for tier in _parents_first(tiers):
        links = {
            each: (each.get("TIME_SLOT_REF1"), each.get("TIME_SLOT_REF2"))
            for each in tier.iter("ALIGNABLE_ANNOTATION")
        }
        if guessed:
            _interpolate(links.values(), times, list(slots))
        for each, (first, last) in links.items():
            if first in times and last in times:
                spans[each] = Span(times[first], times[last], first in guessed, last in guessed)
    _inherit(spans, tiers)
    return spans


def _parents_first(tiers: list[Element]) -> list[Element]:
    parents = {tier.get("TIER_ID"): tier.get("PARENT_REF") for tier in tiers}
    depths: dict[Name, int] = {}
    for name in parents:
        chain = []
        while name in parents and name not in depths:
            depths[name] = 0  # so that a circle of parents ends
            chain.append(name)
            name = parents[name]
        depths |= {each: n for n, each in enumerate(reversed(chain), depths.get(name, 0) + 1)}
    return sorted(tiers, key=lambda tier: depths[tier.get("TIER_ID")])


def _interpolate(
    links: Iterable[tuple[Name, Name]], times: dict[Name, float], order: list[Name]
) -> None:
    """Space the slots without a time evenly along their chain of annotations, as ELAN shows them.

    A slot that is on no chain between two times is placed by the file's order of slots.
    """
    following = dict(links)
    for start in [slot for slot in following if slot in times]:
        chain: list[Name] = []
        slot = following[start]
        while slot not in times and slot in following and len(chain) <= len(following):
            chain.append(slot)
            slot = following[slot]
        if slot in times:
            step = (times[slot] - times[start]) / (len(chain) + 1)
            times |= {each: times[start] + step * n for n, each in enumerate(chain, 1)}
    if times and (loose := {*following, *following.values()} - set(times)):
        places = [n for n, slot in enumerate(order) if slot in times]
        line = np.interp(range(len(order)), places, [times[order[n]] for n in places])
        times |= {slot: float(line[n]) for n, slot in enumerate(order) if slot in loose}


def _inherit(spans: dict[Element, Span], tiers: list[Element]) -> None:
    """Reference annotations share their parent's span equally, through any depth."""
    families: dict[Name, list[list[Element]]] = defaultdict(list)
    for tier in tiers:
        siblings = defaultdict(list)
        for each in tier.iter("REF_ANNOTATION"):
            siblings[each.get("ANNOTATION_REF")].append(each)
        for name, children in siblings.items():
            families[name].append(_in_order(children))
    waiting = list(spans) if families else []
    while waiting:
        parent = waiting.pop()
        begin, end, guessed_begin, guessed_end = spans[parent]
        for children in families.pop(parent.get("ANNOTATION_ID"), ()):
            size = len(children)
            cuts = [begin + (end - begin) * n / size for n in range(size)] + [end]
            for n, child in enumerate(children):
                guessed = guessed_begin or n > 0, guessed_end or n < size - 1
                spans[child] = Span(cuts[n], cuts[n + 1], *guessed)
            waiting += children


def _in_order(siblings: list[Element]) -> list[Element]:
    after = {each.get("PREVIOUS_ANNOTATION"): each for each in siblings}
    ordered, previous = [], None
    while (each := after.pop(previous, None)) is not None:
        ordered.append(each)
        previous = each.get("ANNOTATION_ID")
    return ordered if len(ordered) == len(siblings) else siblings
