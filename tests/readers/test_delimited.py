import bz2
import gzip
import io
import lzma
import zipfile

import numpy as np
import pytest

from facialscore import FacialScoreError, FacialScoreWarning, delimited


def zipped(text):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("table.csv", text)
    return buffer.getvalue()


def quoted(text):
    return "".join('"' + line.replace(",", '","') + '"\n' for line in text.splitlines())


AS_SAVED = {
    "semicolons": lambda text: text.replace(",", ";"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "quoted decimal commas": lambda text: quoted(text).replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "upper case": str.upper,
    "spaces": lambda text: text.replace(",", " , "),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n,,,\n"),
    "title": lambda text: 'Study 2, "pilot; left"\nSubject,12\n\n' + text,
    "legacy title": lambda text: ("Größe\n" + text).encode("cp1252"),
    "trailing separator": lambda text: text.replace("\n", ",\n"),
    "no last newline": str.rstrip,
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
    "zip": zipped,
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_file_as_people_save_it_gives_the_clean_one(form, read, saved, openface, face):
    track = read(saved(AS_SAVED[form](openface(face).write_csv())), signals="AU*_r")
    assert np.array_equal(track.points, face)
    assert np.array_equal(track.times, (np.arange(30) / 30).round(3))
    assert np.array_equal(track.signals["AU12_r"], np.arange(30) / 10)


def test_batches_lose_no_row_and_split_no_cell(saved, monkeypatch):
    monkeypatch.setattr(delimited, "_BATCH_BYTES", 16)
    labels = ["plain"] * 9 + ["two\nlines, and\nmore" * 3] * 9
    rows = "".join(f'{n},"{label}"\n' for n, label in enumerate(labels))
    cells = delimited.peek(saved("number,label\n" + rows)).cells()
    assert cells["1"].to_list() == labels
    assert cells["line"][:9].to_list() == list(range(2, 11))


def test_missing_values_are_nan(read, saved):
    cells = ["1", "NA", "", "-nan(ind)", "#N/A", "inf", "2"]
    text = "frame,ear\n" + "".join(f"{n},{cell}\n" for n, cell in enumerate(cells))
    track = read(saved(text), signals="ear", fps=30)
    assert np.array_equal(track.signals["ear"], [1, *[np.nan] * 5, 2], equal_nan=True)
    assert track.valid.tolist() == [True, *[False] * 5, True]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title\nframe,ear\n0,1\n\n1,oops\n", "line 5: 'oops' in the column 'ear'"),
        ('frame,ear\n0,"1,234"\n1,2.5\n', "line 2: '1,234'"),
        ("frame;ear\n0;1.234\n1;2,5\n", "line 3: '2,5'"),
        ("frame,ear\n" + "".join(f"{n},1\n" for n in range(99)) + "99,1,5\n", "more cells"),
        ("frame,ear,tag\n" + "".join(f"{n},1,0\n" for n in range(99)) + "99,1,5,0\n", "more cells"),
        ("frame,ear\n0,0,25\n1,0,5\n2,0,75\n", "more cells"),
        ("frame,ear\n", "no rows"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(text, message, read, saved):
    with pytest.raises(FacialScoreError, match=message):
        read(saved(text), signals="ear", fps=30)


def test_a_row_that_was_cut_off_is_left_out(read, saved, openface, face):
    with pytest.warns(FacialScoreWarning, match="incomplete"):
        track = read(saved(openface(face).write_csv()[:-300]))
    assert np.array_equal(track.points, face[:-1])


def test_a_cut_archive_is_refused(read, saved, openface, face):
    packed = gzip.compress(openface(np.tile(face, (40, 1, 1))).write_csv().encode())
    with pytest.raises(FacialScoreError, match="cannot be read"):
        read(saved(packed[:-100], "table.csv.gz"))
