"""The default tracker: MediaPipe's detector and attention mesh, run straight on LiteRT."""

from pathlib import Path

from attrs import frozen

from facialscore import Tracker, option


@frozen
class MeshOptions:
    weights: Path | None = option(
        None, "A folder with the weights, for a machine without a network. Or FACIALSCORE_WEIGHTS."
    )


MESH = Tracker(
    "mesh",
    "478 points in 3D, with lips, eyelids and irises refined; no smoothing.",
    f"{__name__}.tracker:run",
    MeshOptions,
)
