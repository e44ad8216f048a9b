"""Workers that die, runs that are stopped, and a cluster that loses a worker."""

import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest

import facialscore

from .conftest import clip, contents, wait_for

SCORE = ("score", "in", "--segmenter", "probe", "-o")


@pytest.fixture
def study(tmp_path):
    """Clips of 60 to 65 frames, by which the probe knows them. The shortest goes last."""
    for frames in range(60, 66):
        clip(tmp_path / f"in/{frames}.csv", frames=frames)
    return tmp_path


@pytest.fixture
def start(probe, tmp_path):
    with ExitStack() as stack:

        def start(*arguments, **how):
            command = [sys.executable, "-m", *map(str, arguments)]
            how = {"stderr": subprocess.PIPE, "text": True} | how
            process = subprocess.Popen(command, env=probe[0], cwd=tmp_path, **how)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_worker_that_dies_costs_only_the_file_that_kills_it(cli, probe, study):
    env, steer = probe
    (steer / "crash63").touch()
    (steer / "once61").touch()
    done = cli(*SCORE, "out", "--jobs", 2, env=env, cwd=study)
    assert (done.returncode, done.stdout) == (1, "")
    assert "63.csv: Its worker died twice (status 9)" in done.stderr
    assert facialscore.load(study / "out").recordings == ["60", "61", "62", "64", "65"]


@pytest.mark.skipif(os.name != "posix", reason="it sends POSIX signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_goes_on_to_the_same_result(cli, probe, start, study, stop):
    env, steer = probe
    (steer / "hold62").touch()
    listening = lambda: signal.signal(signal.SIGINT, signal.default_int_handler)  # noqa: E731
    process = start("facialscore", *SCORE, "out", "--jobs", 1, preexec_fn=listening)
    wait_for((steer / "holding").exists)
    process.send_signal(getattr(signal, stop))
    said = process.communicate(timeout=30)[1]
    wait_for(lambda: has_ended(int((steer / "holding").read_text().split()[0])))
    if stop == "SIGINT":
        assert (process.returncode, "Traceback" in said) == (130, False)
        assert "run the same command" in said
    (steer / "hold62").unlink()
    (study / "out" / f".{'0' * 32}.json").write_text('{"format": "facial')
    done = cli(*SCORE, "out", env=env, cwd=study)
    assert "Scored 3 recordings. Kept 3" in done.stderr
    cli(*SCORE, "whole", env=env, cwd=study)
    assert contents(study / "out") == contents(study / "whole")


def test_a_cluster_that_loses_a_worker_gives_the_same_result(cli, probe, start, study):
    distributed = pytest.importorskip("distributed")
    (env, steer), quiet = probe, {"stderr": subprocess.DEVNULL}
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    file = study / "scheduler.json"
    where = "--port", 0, "--scheduler-file", file
    scheduler = start("distributed.cli.dask_scheduler", *local, *where, **quiet)
    wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
    address = json.loads(file.read_text())["address"]
    how = *local, "--nthreads", 1, "--no-nanny", "--local-directory", study / "dask"
    workers = [start("distributed.cli.dask_worker", address, *how, **quiet) for _ in range(2)]
    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=60)

    (steer / "hold63").touch()
    process = start("facialscore", *SCORE, "out", "--scheduler", address)
    wait_for((steer / "holding").exists)
    child, parent = map(int, (steer / "holding").read_text().split())
    (busy,) = (each for each in workers if each.pid == parent)
    busy.kill()
    wait_for(lambda: has_ended(child))
    (steer / "hold63").unlink()
    said = process.communicate(timeout=60)[1]
    assert (process.returncode, "Traceback" in said) == (0, False), said
    assert not any(psutil.Process(each.pid).children() for each in workers if each is not busy)
    cli(*SCORE, "whole", env=env, cwd=study)
    assert contents(study / "out") == contents(study / "whole")

    (steer / "holding").unlink()
    (steer / "hold63").touch()
    process = start("facialscore", *SCORE, "other", "--scheduler", address)
    wait_for((steer / "holding").exists)
    scheduler.kill()
    said = process.communicate(timeout=60)[1]
    assert (process.returncode, "Traceback" in said) == (1, False), said
    assert said.count("The scheduler stopped answering") == 1


def test_a_missing_dask_is_explained(study, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(facialscore.FacialScoreError, match=r"needs Dask.*\[cluster\]"):
        facialscore.score(study / "in", scheduler="unused")
