"""Takes a query from its text to its result."""

from pathlib import Path

from ..errors import FacialScoreError, warn
from ..files import StrPath, check_input
from ..model.study import Study
from .data.amounts import SECOND
from .data.catalogue import Catalogue
from .data.selection import Selection
from .engine import explanation
from .engine.search import Search
from .engine.setting import MAX_ROWS, Setting
from .language import syntax as s
from .language.checker import check
from .language.mistakes import pointing_into
from .language.parser import MAX_LENGTH, parse
from .results.result import Result
from .results.table import tabulate


def run(query: StrPath, study: Study, max_rows: int | None = None) -> Result:
    """Answer a query, given as its text or as the `Path` of its file."""
    text = _read(query)
    with pointing_into(text):
        search = _planned(text, study, MAX_ROWS if max_rows is None else max_rows)
        matches, lost = search.run()
        table, matches, blanks = tabulate(search.query, matches, search.evaluator)
    matches.known.clear()
    tolerances = (search.setting.tolerance / SECOND).tolist()
    units = {each.name: _unit(each.value, search.setting) for each in search.query.select}
    return Result(
        table,
        dict(zip(study.recordings, tolerances, strict=True)),
        lost,
        blanks,
        {name: unit for name, unit in units.items() if unit},
        matches,
        _selections(search.query),
        study,
        [] if isinstance(query, str) else [Path(query)],
    )


def explain(query: StrPath, study: Study) -> str:
    """The plan of a query, without running it."""
    text = _read(query)
    with pointing_into(text):
        search = _planned(text, study, MAX_ROWS)
    used = explanation.spans(search.setting.tolerance.tolist())
    return f"{explanation.explain(search, text)}\nTolerance: {used}"


def proofread(query: StrPath) -> None:
    """Raise any mistake that can be found before the scores are loaded."""
    text = _read(query)
    with pointing_into(text):
        parse(text)


def _read(query: StrPath) -> str:
    if isinstance(query, str):
        return query
    path = Path(query)
    check_input(path)
    try:
        with path.open(encoding="utf-8-sig") as file:
            return file.read(MAX_LENGTH + 1)
    except UnicodeDecodeError:
        raise FacialScoreError(f"{path} is not UTF-8 text. Save the query as UTF-8.") from None


def _planned(text: str, study: Study, max_rows: int) -> Search:
    parsed = parse(text)
    if Catalogue not in study.derived:
        study.derived[Catalogue] = Catalogue(study)
    catalogue = study.derived[Catalogue]
    query = check(parsed, catalogue)
    setting = Setting(catalogue, {each.tier for each in _selections(query)}, max_rows)
    if query.tolerance:
        setting.tolerance = setting.reach(query.tolerance)
    search = Search(query, setting)
    for caution in explanation.cautions(search):
        warn(caution)
    return search


def _selections(query: s.Checked) -> list[Selection]:
    variables = (each for each in query.walk() if isinstance(each, s.Variable))
    return list(dict.fromkeys(each.selection for each in variables))


def _unit(node: s.Node, setting: Setting) -> str | None:
    if isinstance(node, s.Statistic):
        return setting.catalogue.curves[node.curve]
    return "s" if node.kind == s.Kind.TIME else None
