"""The two built-in classifiers differ only in their features."""

from functools import partial

from facialscore.learning import Method, Sample

from . import Options
from .actions import event_features, order_features, within
from .lags import lag_features
from .shapes import curve_features
from .traces import traces_of
from .words import Features

_MARGIN = 0.25  # seconds beside an event or a span, in which other parts lead or follow


def timing(options: Options) -> Method:
    return Method(partial(lag_features, mirror=options.sides == "alike"))


def dynamics(options: Options) -> Method:
    return Method(partial(_dynamics, mirror=options.sides == "alike"))


def _dynamics(sample: Sample, mirror: bool) -> Features:
    score = sample.score
    begin, end = max(sample.begin, score.begin) - _MARGIN, min(sample.end, score.duration) + _MARGIN
    traces = traces_of(score, begin, end, mirror)
    events = within(score, "events", sample.begin, sample.end)
    return (
        lag_features(sample, mirror)
        | curve_features(traces)
        | event_features(events, mirror)
        | order_features(within(score, "mode_runs", begin, end), events, traces, mirror)
    )
