"""The checks of readers and writers."""

import random
from contextlib import suppress
from pathlib import Path
from typing import Any

from attrs import evolve

from ..commands.exporting import WHAT, WritingJob
from ..errors import FacialScoreError
from ..files import StrPath, files_below
from ..model.study import Study
from ..pipeline.reading import read, reading_job
from ..pipeline.recipe import Recipe
from ..pipeline.scores import score_track
from ..plugin.kinds import Reader, Writer
from ..tracking.track import Track
from .faces import awkward_scores, simulated_study
from .rules import Settings, Trial, same, trial

_FOREIGN = {
    "noise": random.Random(0).randbytes(3000),
    "notes": b"The second session began late.\nThe lamp was moved.\n",
    "labels": b"recording,label,subject\nfirst,posed,a\nsecond,felt,b\n",
}


def check_reader(name: str, sample: StrPath, options: Settings = None, **choices: Any) -> None:
    """`sample` is a small file of its format. `choices` are fps, face, signals and layout."""
    path, content = Path(sample), Path(sample).read_bytes()
    with trial(Reader, name, options) as test:
        reader, job = test.plugin, reading_job(path, **choices)
        with test.must(f"recognise and read {path}"):
            recognises = reader.load(reader.recognises)
            test.require(recognises(job), f"recognise {path}")
            first, again = (read(job, reader, test.settings) for _ in "12")
        test.require(same(first, again), "read the same twice")
        with test.must("give something that can be scored or saved"):
            made = score_track(first, "sample", Recipe()) if isinstance(first, Track) else first
            for score in made if isinstance(made, Study) else [made]:
                score.save(test.folder / "sample.score.json")

        def copy(stem: str, data: bytes, suffix: str = path.suffix) -> Any:
            (file := test.folder / f"{stem}{suffix}").write_bytes(data)
            return evolve(job, path=file)

        for what, data in _FOREIGN.items():
            with test.must(f"answer whether it recognises a file of {what}"):
                test.require(not recognises(copy(what, data, ".txt")), f"not claim {what}")
        for size in (1, len(content) // 10, len(content) // 2):
            cut = copy(f"cut{size}", content[: max(size, 1)])
            with test.must("answer whether it recognises a file that was cut short"):
                recognised = recognises(cut)
            with test.must("read a file that was cut short", or_refuse=True):
                if recognised:
                    reader.load()(cut, test.options)


def check_writer(name: str, options: Settings = None) -> None:
    with trial(Writer, name, options) as test:
        extensions, study = test.plugin.extensions, simulated_study().only([0, 1])
        dotted = isinstance(extensions, tuple) and all(each[:1] == "." for each in extensions)
        test.require(extensions and dotted, "list its extensions, each with its dot")
        one = Study([study.scores[0]])
        with test.must("write a score"):
            written = _write(test, one, f"one{extensions[0]}")
        test.require(written and all(written), "write a score to the job's path")
        with test.must("write two scores"):
            both = _write(test, study, f"two{extensions[0]}")
        test.require(sum(map(len, both)) > sum(map(len, written)), "write every score of a study")
        for what in WHAT[1:]:
            with test.must(f"write the table of {what}", or_refuse=True):
                _write(test, one, f"{what}{extensions[0]}", what)
        for what, score in awkward_scores().items():
            with test.must(f"write the score of {what}", or_refuse=True):
                _write(test, Study([score]), f"{score.recording}{extensions[0]}")
        source = test.folder / f"one{extensions[0]}"
        source.write_bytes(b"an input")
        with test.must("refuse to replace an input"), suppress(FacialScoreError):
            _write(test, Study([evolve(one.scores[0], inputs=(source,))]), source.name)
        kept = source.read_bytes() == b"an input"
        test.require(kept, "never replace an input: use facialscore.writing(path, study.inputs)")


def _write(test: Trial[Writer], study: Study, name: str, what: str = "intervals") -> list[bytes]:
    path = test.folder / name
    test.plugin.load()(WritingJob(study, path, test.plugin.extensions[0], what), test.options)
    files = files_below(path) if path.is_dir() else [path]
    return [each.read_bytes() for each in files if each.exists()]
