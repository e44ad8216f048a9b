"""What is measured of each part, and the words for its movements.

Distances are outer eye-corner distances, angles degrees, and times seconds.
"""

import re

from attrs import evolve, frozen

FACE_UNIT = "eye distances"
PARTS = ("mouth", "nose", "left_eye", "right_eye", "left_brow", "right_brow", "head")
CORNERS = ("left_corner", "right_corner")
WHOLE = "face"  # all parts together
HEAD_UNITS = {"forward": "percent", "x": FACE_UNIT, "y": FACE_UNIT}  # the others are degrees


@frozen
class Bout:
    """Quick strokes back and forth that make one event, whatever pose they start from."""

    label: str
    fewest: int  # strokes
    most: int = 10**9
    first: int = 0  # the direction of the first stroke, if it matters
    longest_first: float = 0.6
    longest_stroke: float = 0.6
    longest_pause: float = 0.25


@frozen
class Action:
    """One way in which a part moves, read off one of its curves."""

    curve: str
    rise: str | None  # the label of an excursion above neutral; None if that is no event
    fall: str | None
    smallest: float  # the least excursion that counts
    usual: int = 0  # the direction in which the part usually leaves neutral
    spread: float = float("inf")  # how far people's neutral levels lie from a typical face's
    head_leak: float = 0.0  # the most that trackers move the curve for a degree of head turn
    briefest: float = 0.2
    bout: Bout | None = None
    directions: tuple[str, str] | None = None  # the words for rising and falling


_BLINK = Bout("blink", 2, 2, -1, longest_first=0.4, longest_stroke=1.0, longest_pause=0.3)
_SPEECH = Bout("speech", 5, longest_stroke=0.4, longest_pause=0.35)
_SIDEWAYS = ("left", "right")

# A part's first action is its main one.
ACTIONS: dict[str, tuple[Action, ...]] = {
    "mouth": (
        Action("width", "smile", "pucker", 0.04, 1, 0.05, 0.003),
        Action("opening", "open", "press", 0.025, 1, 0.03, 0.003, briefest=0.1, bout=_SPEECH),
        Action("lift", None, "frown", 0.022, 1, 0.03, 0.002),
    ),
    "corner": (Action("reach", "pull", "pucker", 0.025, 1, 0.04, 0.003),),
    "nose": (
        Action("width", "flare", "pinch", 0.016, 1, head_leak=0.0015),
        Action("height", "wrinkle", None, 0.03, 1, head_leak=0.003),
    ),
    "eye": (Action("aperture", "widen", "narrow", 0.012, -1, 0.03, 0.001, 0.1, _BLINK),),
    "brow": (Action("height", "raise", "lower", 0.022, 1, 0.05, 0.0015),),
    "head": (
        Action("yaw", "turn", "turn", 4, 0, 15, 0.4, bout=Bout("shake", 3), directions=_SIDEWAYS),
        Action(
            "pitch",
            "up",
            "down",
            4,
            0,
            15,
            0.4,
            bout=Bout("nod", 2, first=-1),
            directions=("up", "down"),
        ),
        Action("roll", "tilt", "tilt", 4, 0, 10, 0.4, directions=_SIDEWAYS),
        Action("forward", "forward", "back", 4, head_leak=0.3),
    ),
}
# Labels that replace an action's own after a closer look at the event.
REFINED = {"mouth": ("stretch",), "eye": ("close",)}
# Any other part moves along its main direction.
OTHER_PART = Action("displacement", "move", "move", 0.02, head_leak=0.002)

_KNOWN_SCALES = {
    r"AU\d+(_r)?": 0.5,  # FACS intensities, from 0 to 5
    r"(brow|cheek|eye|jaw|mouth|nose|tongue)_?"
    r"(blink|close|dimple|down|forward|frown|funnel|inner|left|look|lower|open|out|press|pucker"
    r"|puff|right|roll|shrug|smile|sneer|squint|stretch|upper|wide)\w*": 0.1,  # blendshapes, 0 to 1
}


def kind_of(part: str) -> str:
    return part.removeprefix("left_").removeprefix("right_") if part in PARTS + CORNERS else ""


def labels_of(part: str, actions: tuple[Action, ...]) -> list[str]:
    words = [word for action in actions for word in (action.rise, action.fall)]
    words += [action.bout.label for action in actions if action.bout]
    return sorted({*filter(None, words), *REFINED.get(kind_of(part), ())})


def signal_action(name: str, low: float, middle: float, high: float) -> Action:
    """A plain signal has no face units: its own range sets the least excursion that counts."""
    usual = 1 if high - middle > 1.5 * (middle - low) else -(middle - low > 1.5 * (high - middle))
    smallest = max(0.2 * (high - low), 1e-6 * abs(middle), 1e-30)
    action = Action("", "rise", "fall", smallest, usual, briefest=0)
    for pattern, smallest in _KNOWN_SCALES.items():
        if re.fullmatch(pattern, name, re.IGNORECASE) and high <= 12 * smallest:
            action = evolve(action, smallest=smallest, usual=1)
    if not action.usual:
        return action
    label = "rise" if action.usual > 0 else "fall"
    return evolve(action, bout=evolve(_BLINK, label=label, first=action.usual))
