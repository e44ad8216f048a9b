"""Queries on 5 million simulated intervals in 1,000 recordings, beside DuckDB and Polars.

    python -m benchmarks.queries [--recordings 1000] [--intervals 5000]

All three start from the same table in memory, and must give the same number of rows. A study
indexes a selector when a query first names it, so we are timed twice: with those indexes built, and
with them dropped before each run. No result is ever kept. A peer's cell gives its time as a
multiple of each of ours. A time is the best of several runs.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import numpy as np
import polars as pl

import facialscore
from facialscore import Study

TIERS = ("mouth", "nose", "left_eye", "right_eye", "left_brow", "right_brow", "head")
LABELS = ("rest", "onset", "apex", "offset")
LAG = "e.begin - m.begin between 40ms and 200ms"
QUERIES = {
    "lag": f"find m = mouth.onset, e = left_eye.onset where {LAG} select e.begin - m.begin as lag",
    "lag, whole tiers": f"find m = mouth, e = left_eye where {LAG} select e.begin - m.begin as lag",
    "three variables": "find m = mouth.onset, n = nose.onset, e = left_eye.onset "
    "where n.begin - m.begin between 0s and 500ms and e.begin - n.begin between 0s and 500ms "
    "select n.begin - m.begin as nose, e.begin - n.begin as eye",
    "nearest": "find m = mouth.onset, e = left_eye.onset nearest m within 1s "
    "select e.begin - m.begin as lag",
    "not exists": "find m = mouth.onset "
    "where not exists (e = left_eye.onset where e intersects m) select m.begin",
}


def simulated(recordings: int, intervals: int, seed: int = 1) -> pl.DataFrame:
    """Each tier goes round the four labels. Times are whole microseconds."""
    shape = recordings, len(TIERS), -(-intervals // len(TIERS))
    lengths = np.random.default_rng(seed).gamma(2, 3e5, shape).astype(np.int64) + 1
    ends = lengths.cumsum(axis=2)
    recording, tier, number = np.indices(shape).reshape(3, -1)
    return pl.DataFrame(
        {
            "recording": pl.Series([f"r{n:04}" for n in range(recordings)]).gather(recording),
            "tier": pl.Series(TIERS).gather(tier),
            "begin": (ends - lengths).ravel() / 1e6,
            "end": ends.ravel() / 1e6,
            "label": pl.Series(LABELS).gather(number % len(LABELS)),
        }
    )


def statements() -> dict[str, str]:
    """The natural SQL. Bounds are half a microsecond wider, since its times are floats."""

    def pick(name: str, tier: str) -> str:
        return f"{name}.tier = '{tier}' and {name}.label = 'onset'"

    def after(a: str, b: str, low: float, high: float) -> str:
        window = f"between {a}.begin + {low - 5e-7:.7f} and {a}.begin + {high + 5e-7:.7f}"
        return f"{b}.recording = {a}.recording and {b}.begin {window}"

    lag = f"select m.recording, e.begin - m.begin from t m join t e on {after('m', 'e', 0.04, 0.2)}"
    onsets = f"{pick('m', 'mouth')} and {pick('e', 'left_eye')}"
    distance = 'abs(e.begin - m.begin) + abs(e."end" - m."end")'
    return {
        "lag": f"{lag} where {onsets}",
        "lag, whole tiers": f"{lag} where m.tier = 'mouth' and e.tier = 'left_eye'",
        "three variables": "select m.recording, n.begin - m.begin, e.begin - n.begin from t m "
        f"join t n on {after('m', 'n', 0, 0.5)} join t e on {after('n', 'e', 0, 0.5)} "
        f"where {onsets} and {pick('n', 'nose')}",
        "nearest": f"select m.recording, arg_min(e.begin - m.begin, {distance}) from t m "
        f"join t e on {after('m', 'e', -1, 1)} where {onsets} and {distance} <= 1.0000005 "
        "group by m.recording, m.begin",
        "not exists": f"select m.recording, m.begin from t m where {pick('m', 'mouth')} and not "
        f"exists (select 1 from t e where {pick('e', 'left_eye')} and e.recording = m.recording "
        'and e.begin < m."end" and m.begin < e."end")',
    }


def tuned_polars(table: pl.DataFrame, onsets: bool) -> pl.DataFrame:
    """`join_where` on one integer clock for all recordings, which makes it a pure range join."""

    def side(tier: str) -> pl.LazyFrame:
        wanted = [pl.col("tier") == tier, *[pl.col("label") == "onset"] * onsets]
        return table.lazy().filter(wanted)

    mouth = side("mouth").select(
        "recording", low=pl.col("key") + 40_000, high=pl.col("key") + 200_000
    )
    key = pl.col("key")
    pairs = mouth.join_where(
        side("left_eye").select(key), key >= pl.col("low"), key <= pl.col("high")
    )
    return pairs.select("recording", lag=(key - pl.col("low") + 40_000) / 1e6).collect()


def best(work, runs: int, prepare=lambda: None) -> tuple[float, object]:
    times = []
    for _ in range(runs):
        prepare()
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def compare(table: pl.DataFrame, parquet: Path, runs: int) -> None:
    study = facialscore.load(parquet)
    database = duckdb.connect()
    database.execute("create table t as select * from read_parquet(?)", [str(parquet)])
    number = pl.col("recording").rle_id().cast(pl.Int64)
    keyed = table.with_columns(key=number * 10**11 + (pl.col("begin") * 1e6).round().cast(pl.Int64))
    print("| Query | Rows | facialscore | with indexing | DuckDB | Polars `join_where`, tuned |")
    print("|---|---|---|---|---|---|")
    for name, text in QUERIES.items():
        fresh, found = best(lambda text=text: study.query(text), 2 * runs, study.derived.clear)
        indexed, _ = best(lambda text=text: study.query(text), 3 * runs)
        sql = statements()[name]
        duck, columns = best(lambda sql=sql: database.execute(sql).fetchnumpy(), runs)
        counts, tuned = {len(found), len(columns["recording"])}, ""
        if name.startswith("lag"):
            peer, pairs = best(lambda name=name: tuned_polars(keyed, name == "lag"), 3 * runs)
            counts.add(len(pairs))
            tuned = f"{peer:.3f} s ({peer / indexed:.1f}x; {peer / fresh:.1f}x)"
        if len(counts) > 1:
            sys.exit(f"The engines disagree on {name}: {counts} rows.")
        natural = f"{duck:.2f} s ({duck / indexed:.1f}x; {duck / fresh:.1f}x)"
        cells = f"{indexed:.4f} s | {fresh:.3f} s | {natural} | {tuned}"
        print(f"| {name} | {len(found):,} | {cells} |", flush=True)


def commands(table: pl.DataFrame, parquet: Path, runs: int) -> None:
    folder = parquet.parent
    table.write_csv(folder / "study.csv")
    short = table.filter(pl.col("end") < 45)
    for name, rows in ("long", table), ("short", short):
        for score in Study.from_tables(rows):
            score.save(folder / name / f"{score.recording}.score.json")
    count = table["recording"].n_unique()
    inputs = {
        "one short score": folder / "short" / "r0000.score.json",
        f"{count:,} scores, {len(short):,} intervals": folder / "short",
        f"{count:,} scores, {len(table):,} intervals": folder / "long",
        "the same as one Parquet table": parquet,
        "the same as one CSV table": folder / "study.csv",
    }
    print("\n| The whole command, lag query, on | Time |\n|---|---|")
    for name, path in inputs.items():
        line = [sys.executable, "-m", "facialscore", "query", QUERIES["lag"], path, "--format=csv"]
        took, _ = best(
            lambda line=line: subprocess.run(line, check=True, capture_output=True), runs
        )
        print(f"| {name} | {took:.2f} s |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--recordings", type=int, default=1000)
    parser.add_argument("--intervals", type=int, default=5000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    table = simulated(options.recordings, options.intervals)
    with tempfile.TemporaryDirectory() as folder:
        parquet = Path(folder, "study.parquet")
        table.write_parquet(parquet)
        compare(table, parquet, options.runs)
        commands(table, parquet, options.runs)


if __name__ == "__main__":
    main()
