import pytest

import facialscore
from facialscore.commands.loading import as_study


def coded(path, *labels):
    path.parent.mkdir(exist_ok=True)
    rows = [f"t,{n},{n + 1},{label}\n" for n, label in enumerate(labels)]
    path.write_text("tier,begin,end,label\n" + "".join(rows))
    return path


@pytest.mark.parametrize("second", ["yes", "no"])
def test_two_coders_of_the_same_spans_both_count(tmp_path, second):
    files = [coded(tmp_path / "a" / "x.csv", "yes"), coded(tmp_path / "b" / "x.csv", second)]
    assert as_study(files).intervals["recording", "label"].rows() == [
        ("a/x", "yes"),
        ("b/x", second),
    ]


@pytest.mark.parametrize("suffix", [".eaf", ".TextGrid", ".parquet"])
def test_another_format_counts_only_if_its_labels_differ(tmp_path, suffix):
    table = coded(tmp_path / "x.csv", "yes", "no")
    facialscore.export(table, tmp_path / f"x{suffix}")
    assert len(as_study(tmp_path)) == 1
    coded(table, "no", "no")
    assert len(as_study(tmp_path)) == 2
