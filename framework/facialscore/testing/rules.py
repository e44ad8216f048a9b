"""What the checks of all kinds share."""

import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Generic, TypeVar

import attrs
import numpy as np

from ..errors import FacialScoreError, FacialScoreWarning
from ..model.score import Score
from ..model.study import Study
from ..model.tables import SCHEMAS
from ..plugin.kinds import Plugin
from ..plugin.options import check_settings, configure, declared
from ..plugin.registry import find
from ..tracking.track import Track

P = TypeVar("P", bound=Plugin)
Settings = Mapping[str, object] | None


class Trial(Generic[P]):
    """One plugin under test, with its options and a scratch folder."""

    def __init__(self, plugin: P, settings: Settings, folder: Path) -> None:
        self.plugin, self.settings, self.folder = plugin, dict(settings or {}), folder
        check_settings(self.settings, [plugin])

    @property
    def options(self) -> Any:
        return configure(self.plugin, self.settings)

    def require(self, holds: object, rule: str) -> None:
        if not holds:
            raise AssertionError(f"The {self.plugin.kind} {self.plugin.name!r} must {rule}.")

    @contextmanager
    def must(self, rule: str, or_refuse: bool = False) -> Iterator[None]:
        """The block must not fail. It may refuse, with a FacialScoreError, if `or_refuse`."""
        try:
            yield
        except Exception as error:
            if isinstance(error, AssertionError) and self.plugin.name in str(error):
                raise
            if not (or_refuse and isinstance(error, FacialScoreError)):
                cure = ", or raise a FacialScoreError" if or_refuse else ""
                self.require(False, f"{rule}{cure}: {error!r}")


@contextmanager
def trial(kind: type[P], name: str, settings: Settings) -> Iterator[Trial[P]]:
    plugin = find(kind, name)
    with TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", FacialScoreWarning)
        _check_declaration(test := Trial(plugin, settings, Path(folder)))
        yield test


def _check_declaration(test: Trial[P]) -> None:
    plugin = test.plugin
    test.require(re.fullmatch(r"[\w-]+", plugin.name), "have a name of letters, digits, _ and -")
    test.require(plugin.help.strip() and "\n" not in plugin.help, "have one line of help")
    for name, option in declared(plugin.options).items():
        test.require(option.metadata.get("help"), f"declare {name} with facialscore.option")
        with test.must(f"take the default of {name} as text, as --set gives it"):
            same = configure(plugin, {name: str(option.default)}) == plugin.options()
            test.require(same, f"give {name} a default of its type")
    with test.must("have options on a frozen attrs class"):
        hash(test.options)
    with test.must("load"):
        plugin.load()


def same(a: Any, b: Any) -> bool:
    """Whether two results are equal, NaN included."""
    if isinstance(a, Score | Study):
        return all(getattr(a, what).equals(getattr(b, what)) for what in SCHEMAS)
    if isinstance(a, Track):
        points = [None if each.points is None else each.points[:] for each in (a, b)]
        return same(*points) and same([a.times, a.valid, a.signals], [b.times, b.valid, b.signals])
    if attrs.has(type(a)):
        return same(*(attrs.asdict(each, recurse=False) for each in (a, b)))
    if isinstance(a, Mapping):
        return a.keys() == b.keys() and all(same(a[key], b[key]) for key in a)
    if isinstance(a, list | tuple):
        return len(a) == len(b) and all(map(same, a, b))
    if hasattr(a, "equals"):
        return a.equals(b)
    return np.array_equal(a, b, equal_nan=np.asarray(a).dtype.kind == "f")
