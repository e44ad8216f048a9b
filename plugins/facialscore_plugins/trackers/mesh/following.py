"""Follows one person from frame to frame, and finds them again when they were lost."""

from collections.abc import Mapping, Sequence

from facialscore import Floats

from .attention import MARGIN, AttentionMesh, Fit
from .detector import Detector
from .people import SAME_PLACE, People
from .square import Picture, Square

_JUMP = 0.15  # a crop that was this far off the face gives a poor fit, so the frame is fitted again
_SETTLED = 0.01
_MOST_FITS = 4
# Lettering and patterns can just pass both networks. A new face must convince one of them.
_SURE_DETECTOR, _SURE_MESH = 0.8, 10
_SEARCH_EVERY = 8  # frames; those between are filled in backwards once the face is found


class Follower:
    """It keeps nothing between calls, so threads may share it.

    Another tracker may replace `fit` and `survey`.
    """

    threads = 4  # the most that are of use

    def __init__(self, weights: Mapping[str, bytes]) -> None:
        self._detector, self._mesh = Detector(weights), AttentionMesh(weights)

    def fit(self, picture: Picture, crop: Square) -> Fit | None:
        return self._mesh.fit(picture, crop)

    def survey(self, picture: Picture) -> list[Fit]:
        """Every face that the detector finds and the mesh confirms."""
        fits: list[Fit] = []
        for face in self._detector.detect(picture):
            fit = self._settle(picture, face.box.grown(MARGIN), _SETTLED)
            if fit is None or (face.confidence < _SURE_DETECTOR and fit.sureness < _SURE_MESH):
                continue
            if all(fit.crop.distance(each.crop) > SAME_PLACE for each in fits):
                fits.append(fit)
        return fits

    def guess(self, pictures: Sequence[Picture], earlier: People) -> People:
        """Where everyone probably is after some pictures, from their places a while before.

        A crop forgets its origin within a few frames, so this is nearly always what following
        the whole way would give.
        """
        first, *rest = pictures
        if earlier.in_view and (fit := self._settle(first, earlier.subject, _JUMP / 3)):
            people = earlier._replace(subject=fit.crop)
        else:
            people = earlier.recognise([fit.crop for fit in self.survey(first)])[1]
        return self.follow([first], rest, people)[1]

    def follow(
        self, before: Sequence[Picture], pictures: Sequence[Picture], people: People
    ) -> tuple[list[Floats | None], People]:
        """The subject's points in each picture, given everyone's places just `before`."""
        found: list[Floats | None] = []
        for number, picture in enumerate(pictures):
            fit = self._step(picture, people.subject) if people.in_view else None
            if fit:
                people = People(fit.crop, people.others, True)
            elif people.in_view or number % _SEARCH_EVERY == 0 or picture is pictures[-1]:
                if people.in_view:
                    people = self._note_others([*before, *pictures[:number]][-1], people)
                fits = self.survey(picture)
                subject, people = people.recognise([each.crop for each in fits])
                if subject is not None:
                    fit = fits[subject]
                    self._fill_backwards(found, pictures, fit.crop)
            found.append(fit.points if fit else None)
        return found, people

    def _note_others(self, picture: Picture, people: People) -> People:
        """Whoever was beside the subject, in the last picture that showed them, is someone else."""
        crops = [fit.crop for fit in self.survey(picture)]
        others = [crop for crop in crops if crop.distance(people.subject) > SAME_PLACE]
        return people.recognise([people.subject, *others])[1]

    def _fill_backwards(
        self, found: list[Floats | None], pictures: Sequence[Picture], crop: Square
    ) -> None:
        for number in reversed(range(len(found))):
            if found[number] is not None or not (fit := self._step(pictures[number], crop)):
                return
            found[number], crop = fit.points, fit.crop

    def _step(self, picture: Picture, crop: Square) -> Fit | None:
        """The face that was in `crop` a frame away. One further off may be a neighbour's."""
        fit = self._settle(picture, crop, _JUMP)
        return fit if fit and fit.crop.distance(crop) < SAME_PLACE else None

    def _settle(self, picture: Picture, crop: Square, tolerance: float) -> Fit | None:
        """Fit, and fit again in the crop that results, until it stays put."""
        for _ in range(_MOST_FITS):
            fit = self.fit(picture, crop)
            if fit is None or fit.crop.difference(crop) < tolerance:
                break
            crop = fit.crop
        return fit
