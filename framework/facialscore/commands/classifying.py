"""`facialscore.evaluate`, `train` and `predict`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, get_args

import polars as pl

from ..errors import FacialScoreError, unknown_name, warn
from ..files import StrPath, check_output
from ..labelling import LabelSource, read_labels
from ..learning.chosen import Chosen
from ..learning.contract import Sample
from ..learning.findings import Evaluation
from ..learning.model import Model
from ..learning.samples import check_kind, events_among, examples_of, span_of, whole
from ..model.provenance import files_behind
from ..model.study import Study
from ..queries.results.formats import save
from .loading import Scores, as_study

HoldOut = Literal["subjects", "recordings", "samples"]


def evaluate(
    scores: Scores,
    labels: LabelSource,
    *,
    classifier: str = "dynamics",
    events: str | None = None,
    tiers: str | None = None,
    hold_out: HoldOut | None = None,
    options: Mapping[str, object] | None = None,
) -> Evaluation:
    """How well a classifier labels subjects that it has not seen.

    `events`, such as "mouth.smile", makes each event of that kind a sample. `tiers`, with commas,
    are those to learn from. `hold_out` is "subjects" wherever they are known, else "recordings".
    """
    from ..learning.evaluation import cross_validate

    if hold_out and hold_out not in get_args(HoldOut):
        raise unknown_name("unit to hold out", hold_out, get_args(HoldOut))
    chosen, known = Chosen(classifier, options), read_labels(labels, as_study(scores))
    if not (hold_out or known.subjects):
        warn(
            "No subjects are named, so each recording is taken to be of another person. If that "
            "is not so, these figures flatter: add a column `subject` to the labels."
        )
    hold_out = hold_out or ("subjects" if known.subjects else "recordings")
    if hold_out == "subjects":
        known.need_subjects(2, "Testing on unseen people")
    return cross_validate(chosen, examples_of(known, events, tiers), hold_out)


def train(
    scores: Scores,
    labels: LabelSource,
    output: StrPath | None = None,
    *,
    classifier: str = "dynamics",
    events: str | None = None,
    tiers: str | None = None,
    options: Mapping[str, object] | None = None,
) -> Model:
    """Learn from all the labelled scores, and save the model if `output` is given."""
    chosen, known = Chosen(classifier, options), read_labels(labels, as_study(scores))
    if output:
        check_output(Path(output), known.inputs)
    model = Model.trained(chosen, examples_of(known, events, tiers), known.inputs)
    if output:
        model.save(output)
    return model


def predict(
    scores: Scores,
    model: Model | StrPath,
    output: StrPath | None = None,
    *,
    events: str | None = None,
    spans: Scores | None = None,
    format: str | None = None,
) -> pl.DataFrame:
    """Label what the model was trained on: each recording, or each event of its kinds.

    `events` names another kind to label. `spans` is an interval file whose intervals are labelled.
    """
    if events and spans is not None:
        raise FacialScoreError("Both events and spans were given to label. Give one of them.")
    model, study = model if isinstance(model, Model) else Model.load(model), as_study(scores)
    model.check(study.headers)
    inputs = [*files_behind(study), *model.inputs]
    if spans is not None:
        marked = as_study(spans)
        table, inputs = model.label(_spans(study, marked)), inputs + marked.inputs
    elif events or model.content["unit"] != "recordings":
        table = _label_events(model, study, events)
    else:
        table = model.label([whole(score) for score in study]).drop("begin", "end", "event")
    if output:
        save(table, Path(output), inputs, format)
    return table


def _label_events(model: Model, study: Study, kind: str | None) -> pl.DataFrame:
    if kind:
        check_kind(kind, study)
    kinds = [kind] if kind else model.content["kinds"]
    found = [events_among(score, kinds) for score in study]
    if empty := found.count([]):
        warn(f"{empty:,} of {len(study):,} scores have no event to label: {', '.join(kinds)}.")
    table = model.label([sample for each in found for _, sample in each])
    return table.with_columns(pl.Series("kind", [k for each in found for k, _ in each], pl.String))


def _spans(study: Study, marked: Study) -> list[Sample]:
    scores = {score.recording: score for score in study}
    if len(study) == len(marked) == 1:
        scores[marked.recordings[0]] = study.scores[0]
    rows = marked.intervals["recording", "begin", "end"].unique(maintain_order=True).rows()
    if not (named := [row for row in rows if row[0] in scores]):
        raise FacialScoreError("The spans name none of these recordings. Give them the same names.")
    if len(named) < len(rows):
        warn(f"Left out {len(rows) - len(named):,} of {len(rows):,} spans, which have no score.")
    return [span_of(scores[name], begin, end) for name, begin, end in named]
