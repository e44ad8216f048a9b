import numpy as np
import polars as pl
import pytest

from facialscore import FacialScoreError, FacialScoreWarning


@pytest.fixture
def neighbour(face):
    return face * np.float32(1.5) + np.float32(300)


def test_the_largest_is_the_default(read, openface, face, neighbour):
    table = pl.concat([openface(face), openface(neighbour[:20], 1)]).sort("frame")
    with pytest.warns(FacialScoreWarning, match="2 faces.*Face 1 is used, the largest"):
        track = read(table)
    assert np.array_equal(track.points[:20], neighbour[:20])
    assert track.valid.tolist() == [True] * 20 + [False] * 10
    assert np.array_equal(read(table, face=0).points, face)
    with pytest.raises(FacialScoreError, match=r"no face 2\. --face takes: 0, 1"):
        read(table, face=2)


def test_a_passer_by_is_not_the_default(read, openface, face, neighbour):
    with pytest.warns(FacialScoreWarning, match="Face 0 is used"):
        read(pl.concat([openface(face), openface(neighbour[:2], 1)]))


@pytest.mark.parametrize("later", [(1, 0), (2, 3)], ids=["swapped", "new"])
def test_ids_that_change_after_a_loss(later, read, openface, face, neighbour):
    stays = [openface(face[:10]), openface(neighbour[:10], 1)]
    stays += [openface(face[15:], later[0], 15), openface(neighbour[15:], later[1], 15)]
    for number, points in enumerate([face, neighbour]):
        track = read(pl.concat(stays).sort("frame"), face=number)
        assert np.array_equal(track.points, np.delete(points, range(10, 15), axis=0))


def test_an_id_that_passes_to_a_newcomer(read, openface, face, neighbour):
    stays = [openface(face), openface(neighbour[:10], 1), openface(face[12:] - 400, 1, 12)]
    assert read(pl.concat(stays), face=1).valid.sum() == 10
    assert read(pl.concat(stays), face=2).valid.sum() == 18


def test_faces_without_ids_are_told_apart_by_place(read, wide, face, neighbour):
    frames = np.arange(30)
    left = wide(face, frame=frames).filter(~pl.col("frame").is_between(5, 8))
    both = pl.concat([left, wide(neighbour, frame=frames)]).sample(fraction=1, shuffle=True, seed=1)
    table = both.sort("frame", maintain_order=True)
    assert np.array_equal(read(table, fps=30, face=1).points, neighbour)
    track = read(table, fps=30, face=0)
    assert np.array_equal(track.points[track.valid], np.delete(face, range(5, 9), axis=0))
