"""Simulated faces that do one known thing."""

import numpy as np
import polars as pl
import pytest
from pytest import approx

import facialscore
from benchmarks.motion import (
    BLINK,
    BROWS,
    OPEN,
    SMILE,
    SQUINT,
    landmarks,
    pulse,
    step,
    syllables,
    track,
)
from benchmarks.simulate import FACE
from facialscore.analysis.jitter import jitter
from facialscore.analysis.timeline import Timeline

T = np.arange(240) / 30
SMILING = SMILE, pulse(T, 2, 5)


def labels(score, tiers=""):
    events = score.events.filter(pl.col("tier").str.contains(tiers))
    return sorted(events.select("tier", "label").rows())


def only(score, **columns):
    (event,) = score.events.filter(**columns).to_dicts()
    return event


def phases(score, tier):
    return score.intervals.filter(tier=tier)["phase"].to_list()


def test_a_still_face_has_no_events(scored):
    score = scored(T, jitter=0.003)
    assert labels(score) == []
    assert score.intervals["phase"].to_list() == ["rest"] * 7


def test_a_smile_has_four_phases_timed_at_5_and_95_percent(scored):
    score = scored(T, SMILING)
    assert labels(score) == [("mouth", "smile")]
    assert phases(score, "mouth") == ["rest", "onset", "apex", "offset", "rest"]
    smile = only(score)
    ends = [smile[key] for key in ("begin", "onset_end", "offset_begin", "end")]
    assert ends == approx([2.076, 2.324, 4.676, 4.924], abs=0.01)
    assert (smile["amplitude"], smile["side"]) == (approx(0.172, abs=0.01), "both")
    assert smile["peak_speed"] == approx(1.875 * 0.172 / 0.4, rel=0.1)


def test_a_small_movement_does_not_look_late(scored):
    begins = [only(scored(T, (SMILE, size * SMILING[1])))["begin"] for size in (0.45, 1.3)]
    assert begins[0] == approx(begins[1], abs=0.015)


def test_a_smile_in_two_steps_is_one_event_with_one_onset(scored):
    strength = 0.5 * step(T, 2, 0.3) + 0.5 * step(T, 2.7, 0.3) - step(T, 5, 0.4)
    smile = only(scored(T, (SMILE, strength)))
    assert (smile["begin"], smile["onset_end"]) == approx((2.06, 2.94), abs=0.03)


def test_neutral_is_found_in_a_clip_that_is_mostly_smile(scored):
    times = T[:60]
    score = scored(times, (SMILE, pulse(times, 0.1, 2.1)))
    assert labels(score) == [("mouth", "smile")]
    assert score.tiers["mouth"].neutral.levels["width"] == approx(0.545, abs=0.02)


def test_a_clip_that_begins_in_a_smile_has_a_cut_begin(scored):
    smile = only(scored(T[:60], (SMILE, 1 - step(T[:60], 1.2, 0.4))), label="smile")
    assert (smile["begin"], smile["begin_status"], smile["onset_end"]) == (0, "cut", None)
    assert smile["end_status"] == "measured"


def test_a_given_neutral_overrules_the_estimate(scored):
    score = scored(T, SMILING, neutral="3-4")
    assert labels(score) == [("mouth", "pucker")] * 2
    assert score.tiers["mouth"].neutral.source == "given"


def test_neutral_can_come_from_another_recording(scored):
    held = SMILE, np.ones(len(T))
    assert labels(scored(T, held)) == []
    score = scored(T, held, neutral=scored(T))
    assert labels(score) == [("mouth", "smile")]
    assert score.tiers["mouth"].neutral.source == "recording"


def test_speech_during_a_smile(scored):
    score = scored(T, (SMILE, pulse(T, 1, 7)), (OPEN, syllables(T) * pulse(T, 3, 5, 0.1, 0.1)))
    assert labels(score) == [("mouth", "smile"), ("mouth", "speech")]
    assert only(score, label="speech")["cycles"] == approx(8, abs=2)
    assert only(score, label="smile")["end"] == approx(6.92, abs=0.03)


def test_speech_goes_on_past_a_mouth_that_opens_in_two_steps(scored):
    ways = [0.5, -0.5, 0.5, -0.5, 0.5, -0.5, 0.4, 0.4, -0.8]
    opening = sum(way * step(T, 2 + 0.35 * n, 0.15) for n, way in enumerate(ways))
    score = scored(T, (OPEN, opening))
    assert labels(score) == [("mouth", "speech")]
    assert only(score, label="speech")["cycles"] == 4


def test_jitter_is_read_in_pauses_of_half_a_second():
    times = np.arange(1800) / 30
    talking = 0.1 * syllables(times) * (times % 1.2 > 0.6)
    values = talking + np.random.default_rng(0).normal(0, 0.0005, len(times))
    assert jitter(values, Timeline(times, times >= 0, 1 / 30)) == approx(0.001, abs=0.0006)


@pytest.mark.parametrize("size", [0.6, 1])
def test_speech_without_a_pause_is_not_taken_for_jitter(scored, size):
    times = np.arange(3600) / 30
    opening = size * syllables(times)
    score = scored(times, (OPEN, opening))
    assert np.polyfit(opening, score.curves["mouth.opening"].values, 1)[0] == approx(0.14, abs=0.01)
    speech = score.events.filter(label="speech")
    assert (speech["end"] - speech["begin"]).sum() > 100


def test_a_blink_during_a_squint(scored):
    score = scored(T, (SQUINT, pulse(T, 2, 6)), (BLINK, 0.6 * pulse(T, 4, 4.3, 0.1, 0.2)))
    assert labels(score, "left") == [("left_eye", "blink"), ("left_eye", "narrow")]
    inner = score.intervals.filter(pl.col("begin") < 4.05, pl.col("end") > 4.05, tier="left_eye")
    assert inner["label"].to_list() == ["blink"]


def test_a_squint_that_begins_inside_a_blink_has_no_measured_begin(scored):
    squint = step(T, 2.05, 0.1) - step(T, 5, 0.5)
    score = scored(T, (SQUINT, squint), (BLINK, 0.7 * pulse(T, 2, 2.3, 0.1, 0.2)))
    narrow = only(score, tier="left_eye", label="narrow")
    assert (narrow["begin"], narrow["end"]) == approx((2.02, 5.4), abs=0.06)
    assert (narrow["begin_status"], narrow["end_status"]) == ("interpolated", "measured")


def test_a_squint_that_fades_ends_before_the_next_blinks(scored):
    times = np.arange(900) / 30
    squint = step(times, 2, 0.4) - (times - 3).clip(0, 8) / 8
    blinks = sum(pulse(times, at, at + 0.3, 0.1, 0.2) for at in (15, 20, 25))
    narrow = only(scored(times, (SQUINT, squint), (BLINK, blinks)), tier="left_eye", label="narrow")
    assert (narrow["end"], narrow["end_status"]) == (approx(9, abs=1), "interpolated")


def test_a_blink_that_drags_the_brows_is_no_brow_event(scored):
    dragged = BLINK + 0.7 * (BROWS["left"] + BROWS["right"])
    score = scored(T, (dragged, pulse(T, 4, 4.35, 0.1, 0.2)))
    assert labels(score) == [("left_eye", "blink"), ("right_eye", "blink")]


@pytest.mark.parametrize(("mirrored", "side"), [(False, "left"), (True, "right")])
def test_sides_are_the_subjects(scored, mirrored, side):
    half_smile = SMILE * (FACE[:, :1] > 0)
    actions = (half_smile, SMILING[1]), (BROWS["left"], SMILING[1])
    score = scored(
        T, *actions, yaw=15 * pulse(T, 5.5, 7.5), mirrored=mirrored, parts=f"{side}_corner"
    )
    assert labels(score, "brow|corner") == [(f"{side}_brow", "raise"), (f"{side}_corner", "pull")]
    assert only(score, label="smile")["side"] == side
    assert only(score, label="turn")["direction"] == side


def test_nods_with_a_tilted_head_move_nothing_else(scored):
    nodding = -15 * np.sin(2 * np.pi * (T - 3)) ** 2 * ((T > 3) & (T < 4.5))
    score = scored(T, pitch=nodding, roll=12 * pulse(T, 1, 7))
    assert labels(score) == [("head", "nod"), ("head", "tilt")]
    assert only(score, label="nod")["cycles"] == 3
    assert only(score, label="tilt")["direction"] == "left"


def test_a_shake_moves_nothing_else(scored):
    score = scored(T, yaw=20 * np.sin(4 * np.pi * T) * pulse(T, 2.9, 4.6, 0.2, 0.2))
    assert labels(score) == [("head", "shake")]


def test_a_small_shake_is_found_while_the_head_drops(scored):
    shaking = 3.5 * np.sin(6 * np.pi * T) * pulse(T, 2.9, 4.3, 0.2, 0.2)
    score = scored(T, yaw=shaking, pitch=-22 * (step(T, 2.8, 1.5) - step(T, 6, 1)))
    assert labels(score) == [("head", "down"), ("head", "shake")]


def test_the_far_side_of_a_turned_head_is_unknown(scored):
    score = scored(T, yaw=53 * pulse(T, 2, 5))
    unknown = score.intervals.filter(phase="unknown")["tier"]
    assert sorted(unknown) == ["left_brow", "left_eye"]


def test_slow_drift_is_no_event_and_hides_none(scored):
    times = np.arange(9000) / 30
    smiles = sum(pulse(times, at, at + 2) for at in range(10, 300, 20))
    score = scored(times, (SMILE, 0.7 * smiles + times / 300 - 0.5))
    assert labels(score) == [("mouth", "smile")] * 15
    assert score.events["begin"].to_numpy() == approx(np.arange(10, 300, 20) + 0.076, abs=0.03)


def test_a_smile_goes_on_across_a_short_gap_but_not_a_long_one(scored):
    short = scored(T, SMILING, valid=abs(T - 3.5) > 0.15)
    assert labels(short) == [("mouth", "smile")]
    assert phases(short, "mouth") == ["rest", "onset", "apex", "unknown", "apex", "offset", "rest"]
    statuses = scored(T, SMILING, valid=abs(T - 3.5) > 0.6).events["begin_status", "end_status"]
    assert statuses.rows() == [("measured", "cut"), ("cut", "measured")]


def test_a_begin_hidden_by_a_gap_is_cut(scored):
    assert only(scored(T, SMILING, valid=abs(T - 2.05) > 0.1))["begin_status"] == "cut"


def test_points_that_jump_about_are_unknown():
    points = landmarks(T)
    points[90:130, 48:] += np.random.default_rng(0).normal(0, 3, (40, 20, 2))
    score = facialscore.score(track(T, points))
    assert labels(score) == []
    assert score.intervals.filter(phase="unknown")["tier"].to_list() == ["mouth"]


@pytest.mark.parametrize(("yaw", "lost"), [(0, False), (30, True)])
def test_a_mouth_that_snaps_in_a_violent_shake_is_unknown(yaw, lost):
    slip = SMILE + 0.6 * OPEN, np.interp(T, [3, 3.24, 3.26], [0, 1.3, 0])
    shake = yaw * np.sin(4 * np.pi * T) * pulse(T, 2, 4.5)
    score = facialscore.score(track(T, landmarks(T, slip, (SMILE, pulse(T, 5, 7)), yaw=shake)))
    assert score.intervals.filter(phase="unknown")["tier"].to_list() == ["mouth"] * lost
    events = score.events.filter(tier="mouth")
    assert (events["begin"] < 4).any() != lost
    assert events["label"][-1] == "smile"


def test_variable_frame_rate_keeps_true_times(scored):
    times = np.cumsum(np.random.default_rng(0).uniform(0.014, 0.05, 240))
    assert only(scored(times, (SMILE, pulse(times, 2, 5))))["begin"] == approx(2.076, abs=0.012)


def test_the_least_excursion_can_be_set(scored):
    assert labels(scored(T, SMILING, smallest={"mouth.width": 0.3})) == []
    with pytest.raises(facialscore.FacialScoreError, match=r"Did you mean 'mouth\.width'"):
        scored(T, smallest={"mouth.widht": 0.3})


def test_points_that_form_no_face_are_refused():
    shuffled = landmarks(T)[:, np.random.default_rng(0).permutation(68)]
    with pytest.raises(facialscore.FacialScoreError, match="do not form a face"):
        facialscore.score(track(T, shuffled))


def test_a_layout_of_parts_alone_is_enough():
    usual = facialscore.Layout.for_size(68)
    layout = facialscore.Layout("own", 68, usual.parts | {"chin": [7, 8, 9]})
    points = landmarks(T, SMILING, (OPEN, pulse(T, 6, 7.5)), pitch=3 * np.sin(T))
    own = facialscore.Track(times=T, valid=T >= 0, points=points, layout=layout)
    found = labels(facialscore.score(own), "^[^h]")
    assert found == [("chin", "move"), ("mouth", "open"), ("mouth", "smile")]
