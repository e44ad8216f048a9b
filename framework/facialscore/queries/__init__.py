"""The query language.

`language` parses and checks a query, `data` holds a study as sorted columns, `engine` plans the
query and finds its matches, and `results` makes tables of them.
"""

from .language.mistakes import QueryError
from .language.parser import parse, quote
from .results.result import Result
from .running import explain, run

__all__ = ["QueryError", "Result", "explain", "parse", "quote", "run"]
