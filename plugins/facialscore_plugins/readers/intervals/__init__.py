"""Readers of intervals that a person or another tool has marked."""

from facialscore import Reader


def _reader(name: str, help: str, module: str) -> Reader:
    recognises = f"{__name__}.recognition:is_{module}"
    return Reader(name, help, f"{__name__}.{module}:read", recognises=recognises, gives="intervals")


READERS = [
    _reader("elan", "An ELAN annotation file (.eaf).", "elan"),
    _reader("textgrid", "A Praat TextGrid, long or short.", "textgrid"),
    _reader("boris", "BORIS's export of events, tabular or aggregated.", "boris"),
    _reader("intervals", "A CSV or Parquet table of tier, begin, end and label.", "table"),
    _reader("elan-text", "ELAN's tab-delimited export.", "elan_text"),
]
