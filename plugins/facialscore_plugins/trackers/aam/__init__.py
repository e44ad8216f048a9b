"""An Active Appearance Model of the user's own subject. See docs/aam.md."""

from pathlib import Path

from attrs import frozen

from facialscore import Tracker, option

from ..mesh import MeshOptions


@frozen
class AamOptions(MeshOptions):
    model: Path | None = option(None, "A model from train-aam. Default: learn one from the video.")
    box: str | None = option(
        None, "The face in the first frame, brows to chin, as LEFT,TOP,WIDTH,HEIGHT.", unit="pixels"
    )
    detector: bool = option(True, "Without a box, also look for the face with the mesh's detector.")
    examples: int = option(40, "How many frames of a video to learn from.", least=5, most=500)


AAM = Tracker(
    "aam",
    "An Active Appearance Model of your own subject, in any layout; 2D.",
    f"{__name__}.tracker:run",
    AamOptions,
    train=f"{__name__}.tracker:train",
)
