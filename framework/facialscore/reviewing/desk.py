"""Everything under review, and the answers to what the page asks. Recordings go by number."""

import tempfile
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..agreement.facs import NAMES
from ..commands.exporting import export
from ..errors import FacialScoreError, unknown_name, warn
from ..model.study import Study
from . import staves
from .codes import Code, check_coder, codes_of
from .footage import Footage
from .groups import Groups, codes_in, described, matches
from .recording import Recording

Answer = dict[str, Any]

_IDLE = 3  # seconds without an edit, after which a score's file is brought up to date
_OPEN_VIDEOS = 48


class Desk:
    def __init__(
        self, recordings: Sequence[Recording], coder: str | None, vocabulary: Sequence[str]
    ) -> None:
        self._recordings, self._coder, self._vocabulary = recordings, coder, vocabulary
        self._footage: dict[int, tuple[object, Footage]] = {}
        self._last_study = Study([])
        self._last_groups: tuple[object, Groups] | None = None
        self._lock = threading.RLock()

    def start(self) -> Answer:
        return {
            "recordings": [each.name for each in self._recordings],
            "coder": self._coder,
            "vocabulary": self._vocabulary,
            "units": {f"AU{number}": name for number, name in NAMES.items()},
        }

    def sheet(self, recording: int) -> Answer:
        own = self._one(recording)
        return staves.sheet(own.score) | {"edition": own.edition, "saved": bool(own.path)}

    def codes(self, recording: int, coder: str, revision: int | None = None) -> Answer:
        """The coder's codes, unless the page has this revision already."""
        own = self._one(recording)
        seen, score = own.revision, own.score
        answer = {"edition": own.edition, "revision": seen}
        if seen == revision:
            return answer
        check_coder(score, coder)
        return answer | {"codes": [code._asdict() for code in codes_of(score, coder)]}

    def edit(self, coder: str, changes: list[Answer]) -> Answer:
        """The changes as they were made, which is what undoing needs, up to any that is refused."""
        done: list[Answer] = []
        try:
            for change in changes:
                remove, add = ([Code.of(c) for c in change[key]] for key in ("remove", "add"))
                new = self._one(change["recording"]).edit(coder, remove, add)
                done.append(change | {"add": [code._asdict() for code in new]})
        except FacialScoreError as error:
            return {"done": done, "refused": str(error)}
        return {"done": done}

    def groups(self, scope: int | None, coder: str) -> Answer:
        study, found = self._study(scope)
        return {"groups": found.listed(codes_in(study, coder))}

    def members(self, scope: int | None, coder: str, source: str = "", query: str = "") -> Answer:
        study, found = self._study(scope)
        codes = codes_in(study, coder)
        if query:
            with self._lock:
                rows, said = matches(study, query)
            members = described(rows, codes)
        else:
            members, said = found.members(source, codes), ""
        for member in members:
            member["recording"] += scope or 0
        return {"members": members, "said": said}

    def curve(self, recording: int, name: str) -> Answer:
        curves = self._one(recording).score.curves
        if name not in curves:
            raise unknown_name("curve", name, curves)
        return {"times": curves[name].times, "values": curves[name].values.astype("float32")}

    def clock(self, recording: int) -> Answer:
        """The frames' times by the curves, for as long as there is no video to tell them."""
        curves = self._one(recording).score.curves.values()
        return {"times": next((curve.times for curve in curves), None)}

    def video(self, recording: int, convert: bool = False) -> Answer:
        return self.footage(recording, convert).state()

    def points(self, recording: int, begin: float, end: float) -> Answer | None:
        return self.footage(recording).points(begin, end)

    def elan(self, recording: int) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            export(self._one(recording).score, path := Path(folder, "score.eaf"))
            return path.read_bytes()

    def footage(self, recording: int, convert: bool = False) -> Footage:
        """Those last used are kept. `convert` is for a browser that could not play the original."""
        score = self._one(recording).score
        sources = [score.provenance.get(name) for name in ("video", "track")]
        with self._lock:
            made_from, footage = self._footage.pop(recording, (None, None))
            if footage and (made_from != sources or (convert and not footage.converts)):
                footage.close()
                footage = None
            footage = footage or Footage(score, convert)
            self._footage[recording] = sources, footage
            if len(self._footage) > _OPEN_VIDEOS:
                self._footage.pop(next(iter(self._footage)))[1].close()
        return footage

    def fold(self, idle: float = _IDLE) -> None:
        for each in self._recordings:
            if each.edited_at is not None and time.monotonic() - each.edited_at >= idle:
                try:
                    each.fold()
                except FacialScoreError as error:
                    warn(f"{error} The codes are safe in the .coding file beside it.")

    def close(self) -> None:
        self.fold(0)
        while self._footage:
            self._footage.popitem()[1][1].close(wait=True)

    def _one(self, recording: int) -> Recording:
        if recording >= len(self._recordings):
            raise FacialScoreError(f"There is no recording number {recording}. Reload the page.")
        return self._recordings[recording]

    def _study(self, scope: int | None) -> tuple[Study, Groups]:
        """One recording or all. A coder's edits do not change the groups, which are kept."""
        chosen = self._recordings if scope is None else [self._one(scope)]
        with self._lock:
            scores = [each.score for each in chosen]
            if scores != self._last_study.scores:  # a score is equal only to itself
                self._last_study = Study(scores)
            editions = scope, [each.edition for each in chosen]
            if not self._last_groups or self._last_groups[0] != editions:
                self._last_groups = editions, Groups(self._last_study)
            return self._last_study, self._last_groups[1]
