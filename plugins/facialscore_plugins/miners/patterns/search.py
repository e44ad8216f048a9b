"""Finds pairs, grows them a member at a time, and keeps the patterns that say something new."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from facialscore import FacialScoreError, Study, warn
from facialscore.mining import Findings

from . import PatternOptions
from .clock import Clock
from .pattern import NAMES, Pattern, Window
from .scan import Link, Points, Scan, points
from .symbols import Symbol, bound_tiers, movements

_MOST_SYMBOLS = 500
_ENDS = ("begin", "end")
_IDENTITY = ["recording", "tier", "label", "begin", "end"]
_BEGINS_FAVOUR = 1.25  # a lag between begins is the easiest to read
_KEPT = 1 / 3  # of the occurrences of each pattern within it, for a larger one to stand
_EXPLAINED = 0.6  # of the ties between its members, for a pattern to be redundant


def mine(study: Study, options: PatternOptions) -> Findings:
    search = Search(study, options)
    found = growing = search.novel(search.pairs())
    for _ in range(options.parts - 2):
        growing = search.novel(search.extensions(growing))
        found = growing + found
    chosen = search.novel(sorted(found, key=lambda each: -each.score))
    if len(chosen) > options.most:
        warn(f"These are the {options.most} strongest patterns. For more, set the option `most`.")
    return _findings([each.with_relations() for each in chosen[: options.most]])


class Search:
    def __init__(self, study: Study, options: PatternOptions) -> None:
        self.study, self.options = study, options
        rows = movements(study, options.tiers)
        self.bound = bound_tiers(rows)
        self.clock = Clock(study, rows, options.reach)
        self.acts = rows.select(*_IDENTITY, "act").unique(_IDENTITY, keep="first")
        self.commonest: dict[frozenset[object], float] = {}  # the count of each two kinds' link
        kinds = rows.group_by("tier", "label").len().filter(pl.col("len") >= options.fewest)
        if len(kinds) > _MOST_SYMBOLS:
            raise FacialScoreError(
                f"{len(kinds):,} labels recur, and at most {_MOST_SYMBOLS} are searched. Name "
                "fewer with the option `tiers`, or raise `fewest`."
            )
        if kinds["tier"].n_unique() < 2:
            warn(
                f"Patterns need two tiers with a label that occurs {options.fewest} times or more."
            )
        kinds = kinds.sort("tier", "label").with_row_index("number")
        self.symbols = [Symbol(*each) for each in kinds.select("tier", "label").rows()]
        kinds = kinds.with_columns(tier_number=pl.col("tier").rank("dense"))
        self.points = points(rows.join(kinds, ["tier", "label"]), self.clock)

    def pairs(self) -> list[Pattern]:
        """The best link of each two symbols that have one, the strongest first."""
        allowed = [[a < b and self._may_join([a], b) for b in self.symbols] for a in self.symbols]
        links = self._links(self.points, allowed)
        best = _best(links, lambda link: (link.source // 2, link.target // 2))
        for link in sorted(best, key=lambda link: link.pairs):
            kinds = (self.symbols[kind // 2].sideless for kind in (link.source, link.target))
            self.commonest[frozenset(kinds)] = link.pairs
        return [self._pair(link) for link in best]

    def extensions(self, patterns: Sequence[Pattern]) -> list[Pattern]:
        """Each pattern with the further member that joins it best, at any of its members."""
        slots = [(each, member) for each in patterns for member in range(len(each.members))]
        if not slots:
            return []
        ends = pl.concat(
            each.matches.filter(variable=NAMES[member]).with_columns(number=number, tier_number=0)
            for number, (each, member) in enumerate(slots)
        ).unique(["number", "recording", "begin", "end"], maintain_order=True)
        allowed = [[self._may_join(each.members, b) for b in self.symbols] for each, _ in slots]
        links = self._links(points(ends, self.clock), allowed)
        links = [link for link in links if self._is_common(slots[link.source // 2][0], link)]
        best = _best(links, lambda link: slots[link.source // 2][0])
        grown = [self._joined(*slots[link.source // 2], link) for link in best]
        return sorted(grown, key=lambda each: -each.score)

    def novel(self, patterns: Iterable[Pattern]) -> list[Pattern]:
        """Those that tie acts together which the earlier ones have not, even through others."""
        kept: list[Pattern] = []
        tied = np.arange(len(self.acts))
        for pattern in patterns:
            members = pattern.matches.with_columns(pl.col("label").fill_null(""))
            acts = members.join(self.acts, _IDENTITY, "left", maintain_order="left")["act"]
            groups = tied[acts.to_numpy()].reshape(-1, len(pattern.members))
            explained = np.diff(np.sort(groups)) == 0
            if pattern.support >= self.options.fewest and explained.mean() < _EXPLAINED:
                kept.append(pattern)
                edges = groups[:, :-1].ravel(), groups[:, 1:].ravel()
                graph = coo_array((np.ones(len(edges[0])), edges), shape=(len(tied), len(tied)))
                tied = connected_components(graph, directed=False)[1][tied]
            if len(kept) > 2 * self.options.most:
                break
        return kept

    def _is_common(self, pattern: Pattern, link: Link) -> bool:
        """A rare variation on a common pattern would only repeat it."""
        kinds = [each.sideless for each in (*pattern.members, self.symbols[link.target // 2])]
        inner = (self.commonest.get(frozenset(pair), 0) for pair in combinations(kinds, 2))
        return link.pairs >= _KEPT * max(pattern.support, *inner)

    def _links(self, sources: Points, allowed: list[list[bool]]) -> list[Link]:
        if not any(map(any, allowed)):
            return []
        of_ends = np.array(allowed).repeat(2, 0).repeat(2, 1)
        scan = Scan(sources, self.points, of_ends, self.clock, self.options)
        return scan.links()

    def _may_join(self, members: Iterable[Symbol], new: Symbol) -> bool:
        """Not on a member's tier, its mirror image, or a tier that annotates the same spans."""
        return not any(
            each.tier == new.tier
            or each.sideless == new.sideless
            or frozenset((each.tier, new.tier)) in self.bound
            for each in members
        )

    def _pair(self, link: Link) -> Pattern:
        """The end that comes first leads."""
        if link.low + link.high < 0:
            link = link._replace(
                source=link.target, target=link.source, low=-link.high, high=-link.low
            )
        return self._joined(Pattern(self.study, (self.symbols[link.source // 2],)), 0, link)

    def _joined(self, pattern: Pattern, member: int, link: Link) -> Pattern:
        ends = member, _ENDS[link.source % 2], len(pattern.members), _ENDS[link.target % 2]
        kept = min(link.pairs / pattern.support, 1) if pattern.windows else 1
        return Pattern(
            self.study,
            (*pattern.members, self.symbols[link.target // 2]),
            (*pattern.windows, Window(*ends, link.low, link.high)),
            score=pattern.score * kept + link.score,
            chance=link.chance,
            q=max(pattern.q, link.q),
        )


def _best(links: list[Link], key: Callable[[Link], object]) -> list[Link]:
    def merit(link: Link) -> float:
        return link.score * (1 if link.source % 2 or link.target % 2 else _BEGINS_FAVOUR)

    best: dict[object, Link] = {}
    for link in sorted(links, key=merit, reverse=True):
        best.setdefault(key(link), link)
    return list(best.values())


def _findings(patterns: list[Pattern]) -> Findings:
    labelled = {f"pattern_{number}": each for number, each in enumerate(patterns, 1)}
    summary = [
        {
            "label": label,
            "occurrences": len(each.occurrences),
            "by_chance": each.chance,
            "recordings": each.occurrences["recording"].n_unique(),
            "q": each.q,
            "query": each.query,
        }
        for label, each in labelled.items()
    ]
    rows = [each.occurrences.with_columns(label=pl.lit(k)) for k, each in labelled.items()]
    return Findings(pl.DataFrame(summary), pl.concat(rows) if rows else pl.DataFrame())
