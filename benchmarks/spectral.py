"""The spectral segmenter: events, neutral, modes shared by a study, and speed."""

import sys
import tempfile
import time
from functools import cache, partial
from pathlib import Path

import numpy as np
import polars as pl
from attrs import evolve
from sklearn.cluster import SpectralClustering
from sklearn.metrics import adjusted_rand_score

import facialscore
from facialscore.analysis.scoring import prepare, score_parts
from facialscore.pipeline.reading import choose_reader, read, reading_job
from facialscore_plugins.segmenters import LDS, SPECTRAL
from facialscore_plugins.segmenters.spectral import model, poses, stillness

from . import motion
from .accuracy import DATA, SEEDS, buhmap_rates, timing
from .process import measure
from .simulate import simulate


def prepared(track):
    return prepare(track, (), None, False, {})


@cache
def buhmap():
    """Each clip's track, by name: person, sign and repeat."""
    jobs = map(reading_job, sorted((DATA / "buhmap" / "clips").glob("*.csv")))
    return {job.recording: read(job, choose_reader(job), {}) for job in jobs}


def simulated(seed, seconds=120):
    times, points, truth = simulate(seconds, 30, seed)
    return motion.track(times, points), truth


def run(segmenter, part, **options):
    return segmenter.load()(part, segmenter.options(**options))


def frame_modes(cut, part):
    return cut.modes.repeat(np.diff(cut.starts, append=len(part.times)))


def clusters_alone(part):
    """Without the cuts inside a cluster, which let the core time every movement."""
    return facialscore.Segmentation.from_frames(frame_modes(run(SPECTRAL, part), part))


def events():
    clips = {name: prepared(track) for name, track in buhmap().items()}
    people = [(prepared(track), truth) for track, truth in map(simulated, SEEDS)]
    columns = []
    for segment in (partial(run, LDS), partial(run, SPECTRAL), clusters_alone):
        study = facialscore.Study([score_parts(clips[name], name, segment, "") for name in clips])
        rates = {f"BUHMAP: {name}": rate for name, rate in buhmap_rates(study).items()}
        graded = [timing(score_parts(each, "", segment, ""), truth) for each, truth in people]
        rates["Simulated: F1"], rates["Simulated: lag error, ms"] = np.mean(graded, 0)[:2]
        columns.append(rates)
    print("| Events | lds | spectral | spectral, cut only between clusters |\n|---|---|---|---|")
    for name in columns[0]:
        print(f"| {name} |", *(f"{column[name]:.3f} |" for column in columns))


def papers_neutral(mouth):
    """Section 4.1: the frames of the largest cluster of still frames whose lips are together."""
    own, options = poses.poses_of(mouth, appearance=False), SPECTRAL.options()
    still = np.flatnonzero(stillness.still_frames(own.rows, mouth.known))
    sample = still[:: len(still) // options.sample + 1]
    summary = model.summary(mouth, own, 2)
    summary |= {"poses": own.rows[sample], "weights": np.ones(len(sample))}
    modes = model.nearest(own.rows[still], model.learn([summary], options), options)[0]
    clusters = [still[modes == mode] for mode in np.unique(modes)]
    apertures = np.array([mouth.curves["opening"][frames].mean() for frames in clusters])
    shut = apertures < apertures.min() + 0.025
    return clusters[np.argmax(shut * [len(frames) for frames in clusters])]


def neutral_cases():
    """Tracks, each with frames in which the mouth is known to rest."""
    cases = {"BUHMAP, whole clips": [(track, [0, 1, 2]) for track in buhmap().values()]}
    cropped, joined = [], []
    labels = pl.read_csv(DATA / "buhmap" / "labels.csv")
    for name in labels.filter(pl.col("label").str.contains("smile"))["recording"]:
        track = buhmap()[name]
        width = prepared(track).parts[0].curves["width"]
        smiling = np.flatnonzero(width > (width[:3].mean() + width.max()) / 2)
        first, last = max(smiling[0] - 10, 0), smiling[-1] - 3
        forward = np.r_[first:last]
        for own, frames in ((cropped, forward), (joined, np.r_[forward[::-1], forward])):
            clip = motion.track(np.arange(len(frames)) / 30, track.points[:][frames])
            own.append((clip, np.flatnonzero(frames < first + 2)))
    cases["BUHMAP, cropped to be mostly smile"] = cropped
    cases["BUHMAP, the same, beginning and ending in the smile"] = joined
    cases["Simulated"] = [(simulated(seed)[0], np.r_[:20]) for seed in SEEDS]
    times = np.arange(900) / 30
    smiles = motion.SMILE, 1 - sum(motion.pulse(times, at, at + 2.3) for at in (4, 14, 24))
    cases["Simulated, smiling 80% of the time and at both ends"] = [
        (motion.track(times, motion.landmarks(times, smiles, seed=seed)), np.r_[145:165])
        for seed in SEEDS
    ]
    return cases


def neutral():
    print("| The mouth's neutral is right | Ours | Section 4.1 | Mode 0 |\n|---|---|---|---|")
    for name, cases in neutral_cases().items():
        rows = []
        for track, resting in cases:
            ready = prepared(track)
            mouth = ready.parts[0]
            zero = frame_modes(run(SPECTRAL, mouth), mouth) == 0
            rows.append(
                [
                    all(
                        abs(np.median(each.values[frames]) - each.values[resting].mean())
                        < each.action.smallest
                        for each in mouth.channels
                    )
                    for frames in (ready.rests[0].frames, papers_neutral(mouth), zero)
                ]
            )
        print(f"| {name} |", *(f"{share:.2f} |" for share in np.mean(rows, 0)), flush=True)


def shared(segmenter, recordings):
    """A function that cuts a part into the modes learnt from these recordings."""
    learner, options = segmenter.learner, segmenter.options()
    summarise, learn, apply = map(segmenter.load, (learner.summarise, learner.learn, learner.apply))
    models = {
        parts[0].name: learn([summarise(part, options) for part in parts], options)
        for parts in zip(*(each.parts for each in recordings), strict=True)
    }
    return lambda part: apply(part, models[part.name], options)


def meanings(recordings, segment):
    """The mode, label and phase of each frame."""
    tables = []
    for ready in recordings:
        score, times = score_parts(ready, "", segment, ""), ready.parts[0].times
        frames = pl.DataFrame({"tier": list(score.tiers)}).join(
            pl.DataFrame({"begin": times + 1e-4}), how="cross"
        )
        for table in (score.mode_runs["tier", "begin", "mode"], score.intervals.drop("mode")):
            frames = frames.join_asof(table, on="begin", by="tier", check_sortedness=False)
        tables.append(frames.select("tier", "mode", "phase", pl.col("label").fill_null("")))
    return pl.concat(tables)


def consistency(people, segmenter, fitted):
    """Half of the people name each mode. How often is that name right for the other half?

    Each meaning counts equally, so that rest cannot decide it.
    """
    known, new = (
        [each for person in half for each in person] for half in (people[::2], people[1::2])
    )
    segment = shared(segmenter, known) if fitted else partial(run, segmenter)
    common = (pl.col("tier") == "mouth") & pl.col("label").is_in(["", "smile", "open"])
    common |= pl.col("tier").str.ends_with("brow") & pl.col("label").is_in(["", "raise"])
    common &= pl.col("phase").is_in(["rest", "onset", "apex", "offset"])
    tables, figures = [meanings(half, segment).filter(common) for half in (known, new)], []
    for meaning in (pl.col("label"), pl.col("label") + pl.col("phase")):
        taught, tested = (table.with_columns(meaning=meaning) for table in tables)
        taught = taught.filter(pl.len().over("tier", "meaning") > 50)
        votes = taught.with_columns(vote=1 / pl.len().over("tier", "meaning"))
        votes = (
            votes.group_by("tier", "mode", "meaning").agg(pl.sum("vote")).sort("vote", "meaning")
        )
        names = votes.group_by("tier", "mode").agg(name=pl.last("meaning"))
        tested = tested.join(taught, ["tier", "meaning"], "semi").join(
            names, ["tier", "mode"], "left"
        )
        right = pl.col("name").eq_missing(pl.col("meaning")).mean()
        figures.append(tested.group_by("tier", "meaning").agg(right)["name"].mean())
    return figures


def studies():
    clips = {}
    for name, track in buhmap().items():
        clips.setdefault(name.partition("_")[0], []).append(prepared(track))
    groups = {"Simulated": [[prepared(simulated(seed)[0])] for seed in SEEDS]}
    print("| A mode's meaning holds for new people | Label | Label and phase ", end="")
    print("| Label, without `fit` | Label and phase, without `fit` |\n|---|---|---|---|---|")
    for name, people in (groups | {"BUHMAP": [*clips.values()]}).items():
        for segmenter in (LDS, SPECTRAL):
            row = consistency(people, segmenter, True) + consistency(people, segmenter, False)
            print(f"| {name}, {segmenter.name} |", *(f"{each:.2f} |" for each in row), flush=True)


def timed(function):
    start = time.perf_counter()
    return function(), time.perf_counter() - start


def speed():
    mouth = prepared(simulated(1, 10_000 / 30)[0]).parts[0]
    ours, seconds = timed(lambda: run(SPECTRAL, evolve(mouth)))
    modes, (sigma,) = frame_modes(ours, mouth), ours.parameters["sigmas"]
    exact = frame_modes(run(SPECTRAL, mouth, sample=10_000), mouth)
    gamma = 1 / (2 * sigma**2 * mouth.shapes.shape[1])
    peer = SpectralClustering(int(modes.max()) + 1, gamma=gamma, random_state=0)
    theirs, their_seconds = timed(lambda: peer.fit_predict(mouth.vectors.astype(float)))
    print("| 10,000 frames of a mouth | Seconds | Adjusted Rand index with our exact version |")
    print(f"|---|---|---|\n| spectral | {seconds:.2f} | {adjusted_rand_score(exact, modes):.3f} |")
    print(f"| scikit-learn | {their_seconds:.1f} | {adjusted_rand_score(exact, theirs):.3f} |")


def length():
    print("| `score --segmenter spectral` | Seconds | CPU seconds | MiB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path, output = Path(folder, "simulated.csv"), Path(folder, "simulated.score.json")
        for seconds in (8, 360, 3600):
            measure(
                [
                    sys.executable,
                    Path(__file__).with_name("simulate.py"),
                    path,
                    f"--seconds={seconds}",
                ]
            )
            command = [sys.executable, "-m", "facialscore", "score", path, "-o", output]
            figures = measure([*command, "--segmenter", "spectral"])
            print("| {} s | {:.2f} | {:.2f} | {:.0f} |".format(seconds, *figures), flush=True)


if __name__ == "__main__":
    # `length` goes first: a child's peak memory starts from its parent's.
    for table in (length, events, neutral, studies, speed):
        if table.__name__ in sys.argv[1:] or not sys.argv[1:]:
            table()
            print()
