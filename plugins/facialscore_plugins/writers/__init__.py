"""The built-in writers."""

from attrs import frozen

from facialscore import Plugin, Writer, hookimpl, option


@frozen
class AnnotationOptions:
    replace: bool = option(False, "Replace a file that was edited, or that another tool wrote.")


@hookimpl
def facialscore_plugins() -> list[Plugin]:
    return [
        Writer(
            "csv",
            "One table of all the recordings, for a spreadsheet, R or pandas.",
            f"{__name__}.tables:to_csv",
            extensions=(".csv",),
        ),
        Writer(
            "parquet",
            "The same table, typed and compressed.",
            f"{__name__}.tables:to_parquet",
            extensions=(".parquet",),
        ),
        Writer(
            "elan",
            "An ELAN file for each recording, linked to its video.",
            f"{__name__}.elan:write",
            AnnotationOptions,
            extensions=(".eaf",),
        ),
        Writer(
            "textgrid",
            "A Praat TextGrid for each recording.",
            f"{__name__}.textgrid:write",
            AnnotationOptions,
            extensions=(".TextGrid",),
        ),
    ]
