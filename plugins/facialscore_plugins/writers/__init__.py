"""The built-in writers."""

from facialscore import Plugin, Writer, hookimpl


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
    ]
