import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from .shared import Scores, Settings, parse_settings, say

Labels = Annotated[
    Path,
    Option("--labels", help="CSV: recording, label and subject; begin and end to label spans."),
]
ClassifierName = Annotated[
    str, Option("--classifier", help="dynamics, timing, or a plugin; see `facialscore plugins`.")
]
Events = Annotated[
    str | None,
    Option("--events", metavar="TIER.LABEL", help="Label each event of this kind: mouth.smile."),
]
Tiers = Annotated[
    str | None,
    Option(
        "--tiers",
        metavar="NAME,...",
        help="Learn from these. Default: the tracked ones, or else all.",
    ),
]


def evaluate(
    scores: Scores,
    labels: Labels,
    classifier: ClassifierName = "dynamics",
    events: Events = None,
    tiers: Tiers = None,
    hold_out: Annotated[
        Literal["subjects", "recordings", "samples"] | None,
        Option(help="What is kept out of its own training. Default: subjects, where known."),
    ] = None,
    format: Annotated[Literal["table", "json"], Option("--format")] = "table",
    settings: Settings = None,
) -> None:
    """Measure how well a classifier labels people that it has not seen."""
    import orjson

    from ..commands import classifying

    options = parse_settings(settings)
    found = classifying.evaluate(
        scores,
        labels,
        classifier=classifier,
        events=events,
        tiers=tiers,
        hold_out=hold_out,
        options=options,
    )
    text = orjson.dumps(found.to_dict()) if format == "json" else str(found).encode()
    sys.stdout.buffer.write(text + b"\n")


def train(
    scores: Scores,
    labels: Labels,
    output: Annotated[Path, Option("--output", "-o", help="The model's file: NAME.skops.")],
    classifier: ClassifierName = "dynamics",
    events: Events = None,
    tiers: Tiers = None,
    settings: Settings = None,
) -> None:
    """Learn to label recordings or events, and save the model."""
    from ..commands import classifying

    options = parse_settings(settings)
    model = classifying.train(
        scores, labels, output, classifier=classifier, events=events, tiers=tiers, options=options
    )
    say(f"Wrote {output}: {len(model.classes)} classes, learnt from {model.content['unit']}.")


def predict(
    scores: Scores,
    model: Annotated[Path, Option("--model", help="A file that `facialscore train` wrote.")],
    events: Events = None,
    spans: Annotated[
        Path | None, Option(help="An interval file, or a folder of them, with the spans to label.")
    ] = None,
    format: Annotated[
        Literal["table", "csv", "json"] | None,
        Option("--format", help="Default: table, or by the output's extension."),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A .csv, .json, .parquet or .txt file.")
    ] = None,
) -> None:
    """Label new recordings, or their events, with a trained model."""
    from ..commands import classifying
    from ..queries.results.formats import encoded

    table = classifying.predict(scores, model, output, events=events, spans=spans, format=format)
    if not output:
        sys.stdout.buffer.write(encoded(table, format or "table"))
