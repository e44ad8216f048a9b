"""What gets a label: whole recordings, labelled spans, or the events of one kind."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import polars as pl
from attrs import frozen

from ..errors import FacialScoreError, unknown_name
from ..labelling import Labels
from ..model.score import Score
from ..model.study import Study
from ..model.tables import EVENTS, conform
from .contract import Sample
from .spans import Spans
from .tiers import showing, shown_tiers

_SMILE = "mouth.smile"
_MOST = 0.8  # of the spans hold a smile: then it is the smiles that were labelled


@frozen
class Examples:
    """Labelled samples. `unit` is `recordings`, `events` or `spans`.

    `kinds` are the events, as TIER.LABEL, that the samples are or that the spans best match.
    """

    samples: list[Sample]
    labels: list[str]
    subjects: list[str | None]
    unit: str
    kinds: list[str]


@lru_cache(maxsize=1)
def events_of(score: Score) -> pl.DataFrame:
    """A score's events. On an imported tier that has none, each interval stands for one."""
    plain = {name for name, tier in score.tiers.items() if not tier.tracked}
    if not (plain := plain and plain - set(score.events["tier"])):
        return score.events
    intervals = score.intervals.filter(
        pl.col("tier").is_in(plain), ~pl.col("phase").fill_null("").is_in(["rest", "unknown"])
    ).with_columns(pl.coalesce("label", "phase", pl.lit("")).alias("label"), event=None)
    return pl.concat([each.select(*EVENTS) for each in (score.events, conform(intervals, EVENTS))])


def whole(score: Score) -> Sample:
    return Sample(score, score.begin, score.duration)


def events_among(score: Score, kinds: Sequence[str]) -> list[tuple[str, Sample]]:
    """The events of these kinds, each with its kind, in order of time. A kind may be a tier."""
    rows = events_of(score)["begin", "end", "event", "tier", "label"].sort("begin").rows()
    return [
        (f"{tier}.{label}", Sample(score, begin, end, event))
        for begin, end, event, tier, label in rows
        if tier in kinds or f"{tier}.{label}" in kinds
    ]


def check_kind(kind: str, study: Study) -> None:
    known = {name for score in study.headers for name in score.tiers}
    known |= {each for score in study for each, _ in events_among(score, list(score.tiers))}
    if kind not in known:
        raise unknown_name("kind of event", kind, known)


def examples_of(labels: Labels, kind: str | None = None, tiers: str | None = None) -> Examples:
    """One example for each row of the labels, or for each event of `kind` that a row covers."""
    scores = {score.recording: score for score in labels.study}
    rows = labels.table["recording", "begin", "end"].rows()
    spans = [span_of(scores[name], begin, end) for name, begin, end in rows]
    shown = shown_tiers(labels, tiers)
    if kind:
        check_kind(kind, labels.study)
        held, unit, kinds = _held(spans, kind), "events", [kind]
    elif not labels.has_spans:
        held, unit, kinds = [[span] for span in spans], "recordings", []
    elif sum(map(bool, held := _held(spans, _SMILE))) >= _MOST * len(spans):
        # A span whose smile was missed is still an example: leaving it out would flatter.
        held = [each or [span] for each, span in zip(held, spans, strict=True)]
        unit, kinds = "events", [_SMILE]
    else:
        held, unit, kinds = (
            [[span] for span in spans],
            "spans",
            _best_matches(showing(spans, shown)),
        )
    owners = labels.table[np.repeat(np.arange(len(held)), [len(each) for each in held])]
    if lost := sorted(set(labels.classes) - set(owners["label"])):
        raise FacialScoreError(
            f"Nothing labelled {lost[0]!r} holds an event {kind}. Choose another kind of event."
        )
    samples = showing([sample for each in held for sample in each], shown)
    return Examples(samples, owners["label"].to_list(), owners["subject"].to_list(), unit, kinds)


def span_of(score: Score, begin: float | None, end: float | None) -> Sample:
    observed = whole(score)
    if begin is None or end is None:
        return observed
    if begin >= observed.end and any(tier.tracked for tier in score.tiers.values()):
        raise FacialScoreError(
            f"A span of {score.recording!r} begins at {begin:g}, after its end at "
            f"{observed.end:g} s. Write times as seconds from the recording's start."
        )
    return Sample(score, begin, end)


def _held(spans: list[Sample], kind: str) -> list[list[Sample]]:
    """Each event goes to the span that overlaps it most, if by half of the shorter of the two."""
    held: list[list[Sample]] = [[] for _ in spans]
    for score, own in _by_score(spans).items():
        index = Spans(*np.transpose([(spans[number].begin, spans[number].end) for number in own]))
        for _, event in events_among(score, [kind]):
            if len(near := index.touching(event.begin, event.end)):
                begins, ends = index.begins[near], index.ends[near]
                overlaps = np.minimum(ends, event.end) - np.maximum(begins, event.begin)
                best = overlaps.argmax()
                if 2 * overlaps[best] >= min(event.end - event.begin, ends[best] - begins[best]):
                    held[own[near[best]]].append(event)
    return held


def _best_matches(spans: list[Sample]) -> list[str]:
    """The kinds of event that often share the most time with a span, for their joint length."""
    counts: Counter[str] = Counter()
    for score, own in _by_score(spans).items():
        events = events_of(score)
        index = Spans(events["begin"].to_numpy(), events["end"].to_numpy())
        for span in (spans[number] for number in own):
            if len(near := index.touching(span.begin, span.end)):
                begins, ends = index.begins[near], index.ends[near]
                shared = np.minimum(ends, span.end) - np.maximum(begins, span.begin)
                joint = np.maximum(ends, span.end) - np.minimum(begins, span.begin)
                best = int(near[(shared / joint).argmax()])
                counts[f"{events['tier'][best]}.{events['label'][best]}"] += 1
    return sorted(kind for kind, count in counts.items() if 10 * count >= max(counts.values()))


def _by_score(spans: list[Sample]) -> dict[Score, list[int]]:
    numbers: dict[Score, list[int]] = {}
    for number, span in enumerate(spans):
        numbers.setdefault(span.score, []).append(number)
    return numbers


def places(samples: Sequence[Sample]) -> pl.DataFrame:
    schema = {"recording": pl.String, "begin": pl.Float64, "end": pl.Float64, "event": pl.Int64}
    rows = [(each.score.recording, each.begin, each.end, each.event) for each in samples]
    return pl.DataFrame(rows, schema, orient="row")
