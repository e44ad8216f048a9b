"""Pictures of what a miner found."""

from pathlib import Path

from ..style import save_figure, styled
from .excerpt import Excerpt, Span
from .exhibit import Exhibit


def draw(
    picture: str, exhibit: Exhibit, path: Path, part: str | None, recording: str | None, span: Span
) -> None:
    from . import film, gallery, sequence, transitions

    with styled():
        if picture == "video":
            film.write(exhibit, Excerpt.of(exhibit, part, recording, span), path)
            return
        if picture == "sequence":
            figure = sequence.figure(Excerpt.of(exhibit, part, recording, span))
        elif picture == "graph":
            figure = transitions.figure(exhibit, part)
        elif picture == "clusters":
            figure = gallery.figure(exhibit, exhibit.clusters_of(part), "clusters")
        else:
            figure = gallery.figure(exhibit, exhibit.gestures_of(part), "gestures")
    save_figure(figure, path, exhibit.study.inputs)
