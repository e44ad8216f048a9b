"""Random queries, each with a literal evaluation by nested loops. Times are whole milliseconds."""

import operator
from typing import NamedTuple

RELATIONS = ["before", "after", "meets", "met_by", "overlaps", "overlapped_by", "starts"]
RELATIONS += ["started_by", "during", "contains", "finishes", "finished_by", "equals"]
SIGNS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}
SIGNS |= {">": operator.gt, ">=": operator.ge}


class Interval(NamedTuple):
    begin: int
    end: int
    number: int
    tier: str
    label: str


def relation(a, b, tolerance):
    """The first that fits, in the order of precedence."""

    def near(x, y):
        return abs(x - y) <= tolerance

    if near(a.begin, b.begin):
        return "equals" if near(a.end, b.end) else "starts" if a.end < b.end else "started_by"
    if near(a.end, b.end):
        return "finishes" if a.begin > b.begin else "finished_by"
    if a.begin > b.begin and a.end < b.end:
        return "during"
    if a.begin < b.begin and a.end > b.end:
        return "contains"
    if a.begin < b.begin:
        return "meets" if near(a.end, b.begin) else "before" if a.end < b.begin else "overlaps"
    return "met_by" if near(b.end, a.begin) else "after" if b.end < a.begin else "overlapped_by"


class Part(NamedTuple):
    """`value(bound, intervals)` is None where it is neither true nor false."""

    text: str
    value: object
    names: frozenset = frozenset()


class Variable(NamedTuple):
    name: str
    tier: str
    label: str | None
    optional: bool
    choice: tuple | None  # rule, anchor, by, within, one to one

    @property
    def text(self):
        text = f"{'optional ' * self.optional}{self.name} = {self.tier}"
        text += f".{self.label}" if self.label else ""
        if self.choice:
            rule, anchor, by, within, single = self.choice
            text += f" {rule} {anchor.name}" + (f" by {by}" if by else "")
            text += (f" within {within}ms" if within is not None else "") + " one to one" * single
        return text

    def all(self, intervals):
        return sorted(i for i in intervals if i.tier == self.tier and self.label in (None, i.label))

    def candidates(self, bound, intervals):
        found = self.all(intervals)
        if self.choice:
            found = self._chosen(bound[self.choice[1].name], intervals)
        return [each for each in found if each not in bound.values()]

    def _chosen(self, given, intervals):
        rule, anchor, by, within, single = self.choice
        pairs = []
        for a in anchor.all(intervals) if single else [given] * bool(given):
            for b in self.all(intervals):
                if rule == "nearest":
                    ends = [by] if by else ["begin", "end"]
                    distance = sum(abs(getattr(a, end) - getattr(b, end)) for end in ends)
                else:
                    gap = b.end - a.end if by == "end" else b.begin - a.begin
                    distance = gap if rule == "next" else -gap
                usable = a != b and (rule == "nearest" or distance > 0)
                if usable and (within is None or distance <= within):
                    pairs.append((distance, a, b))
        chosen = {}
        for _, a, b in sorted(pairs):
            if a not in chosen and b not in chosen.values():
                chosen[a] = b
        return [chosen[given]] if given in chosen else []


def _strict(text, function, *parts):
    """Missing if any part is."""

    def value(bound, intervals):
        values = [part.value(bound, intervals) for part in parts]
        return None if any(each is None for each in values) else function(*values)

    return Part(text, value, frozenset().union(*(part.names for part in parts)))


class Writer:
    """Writes one random query."""

    def __init__(self, random, size=100, one_to_one=True):
        self.random, self.size, self.one_to_one = random, size, one_to_one
        self.tolerance = random.choice([0, 0, 5, 10, 25])
        self.count = 0
        self.variables = self._variables([], random.choice([1, 2, 2, 2, 3, 3]), top=True)
        count = random.choice([0, 1, 1, 2, 3])
        self.conditions = [self._condition(self.variables, 2) for _ in range(count)]

    def text(self, column):
        where = " and ".join(each.text for each in self.conditions)
        where = f"where {where}" if where else ""
        find = ", ".join(each.text for each in self.variables)
        select = ", ".join(f"{each.name}.{column}" for each in self.variables)
        return f"find {find} {where} select {select} tolerance {self.tolerance}ms"

    def answer(self, intervals):
        required = [each for each in self.variables if not each.optional]
        names = {each.name for each in required}
        rows = _bindings(required, {}, intervals)
        rows = [row for row in rows if _hold(self._due(names, names, True), row, intervals)]
        for variable in (each for each in self.variables if each.optional):
            names = names | {variable.name}
            due = self._due(names, {variable.name})
            rows = [
                each
                for row in rows
                for each in [
                    more
                    for more in _bindings([variable], row, intervals)
                    if _hold(due, more, intervals)
                ]
                or [row | {variable.name: None}]
            ]
        return [tuple(row[v.name] and row[v.name].number for v in self.variables) for row in rows]

    def _due(self, bound, new, constant=False):
        return [c for c in self.conditions if c.names <= bound and (constant or c.names & new)]

    def _variables(self, outer, count, top=False):
        random, own = self.random, []
        for _ in range(count):
            self.count += 1
            optional = top and bool(own) and random.random() < 0.25
            anchors = [each for each in outer + own if optional or not each.optional]
            choice = None
            if anchors and random.random() < 0.35:
                rule = random.choice(["nearest", "nearest", "next", "previous"])
                by = random.choice([None, None, "begin", "end"])
                within = random.choice([None, self._length()])
                single = self.one_to_one and random.random() < 0.3
                choice = rule, random.choice(anchors), by, within, single
            tier, label = random.choice("xyz"), random.choice([*self.labels])
            own.append(Variable(f"v{self.count}", tier, label, optional, choice))
        return own

    labels = (None, None, "p", "q")

    def _length(self):
        return 10 * self.random.randint(0, self.size // 20)

    def _variable(self, variables):
        name = self.random.choice(variables).name
        return Part(name, lambda bound, _: bound[name], frozenset([name]))

    def _two(self, variables):
        two = self.random.sample(variables, 2) if len(variables) > 1 else variables * 2
        return [self._variable([each]) for each in two]

    def _time(self, variables, depth=1):
        random = self.random
        a, b = self._two(variables)
        p, q = random.choices(["begin", "end"], k=2)
        kind = random.choice(["lag"] * 4 + ["duration", "overlap", "point"] + ["more"] * 3 * depth)
        if kind == "lag":
            text = f"({a.text}.{p} - {b.text}.{q})"
            return _strict(text, lambda a, b: getattr(a, p) - getattr(b, q), a, b)
        if kind == "duration":
            return _strict(f"{a.text}.duration", lambda a: a.end - a.begin, a)
        if kind == "point":
            return _strict(f"{a.text}.{p}", lambda a: getattr(a, p), a)
        if kind == "overlap":
            text = f"overlap({a.text}, {b.text})"
            return _strict(text, lambda a, b: max(0, min(a.end, b.end) - max(a[0], b[0])), a, b)
        x, y = self._time(variables, depth - 1), self._time(variables, depth - 1)
        return random.choice(
            [
                _strict(f"abs({x.text})", abs, x),
                _strict(f"(abs({x.text}) + abs({y.text}))", lambda x, y: abs(x) + abs(y), x, y),
                _strict(f"({x.text} - {y.text})", operator.sub, x, y),
                _strict(f"({x.text} / 2 + {y.text})", lambda x, y: x / 2 + y, x, y),
                _strict(f"-2 * {x.text}", lambda x: -2 * x, x),
                _strict(f"max({x.text}, {y.text})", max, x, y),
                _strict(f"min({x.text}, {y.text})", min, x, y),
            ]
        )

    def _condition(self, variables, depth):
        random = self.random
        kinds = ["relation", "relation", "compare", "compare", "between", "label"]
        kind = random.choice(kinds + ["not", "or", "or", "and", "exists", "exists"] * bool(depth))
        if kind == "relation":
            a, b = self._two(variables)
            name = random.choice(RELATIONS + ["intersects", "before", "after"] * 3)
            wanted = set(RELATIONS[4:]) if name == "intersects" else {name}
            text = f"{a.text} {name} {b.text}"
            return _strict(text, lambda a, b: relation(a, b, self.tolerance) in wanted, a, b)
        if kind == "compare":
            time, sign = self._time(variables), random.choice(list(SIGNS))
            limit = self._length() - self.size // 10
            return _strict(f"{time.text} {sign} {limit}ms", lambda t: SIGNS[sign](t, limit), time)
        if kind == "between":
            time, low = self._time(variables), self._length() - self.size // 5
            high = low + self._length()
            text = f"{time.text} between {low}ms and {high / 1000}s"
            return _strict(text, lambda t: low <= t <= high, time)
        if kind == "label":
            a = self._variable(variables)
            return _strict(f'{a.text}.label = "p"', lambda a: a.label == "p", a)
        if kind == "exists":
            return self._exists(variables, depth)
        x, y = (self._condition(variables, depth - 1) for _ in range(2))
        if kind == "not":
            return _strict(f"not ({x.text})", operator.not_, x)
        decisive = kind == "or"

        def value(bound, intervals):
            values = [part.value(bound, intervals) for part in (x, y)]
            return decisive if decisive in values else None if None in values else not decisive

        text = f"({x.text} or {y.text})" if decisive else f"not (not ({x.text} and {y.text}))"
        return Part(text, value, x.names | y.names)

    def _exists(self, variables, depth):
        outer = [each for each in variables if not each.optional]
        own = self._variables(outer, self.random.choice([1, 1, 1, 2]))
        test = self._condition(outer + own, depth - 1)
        denied = self.random.random() < 0.6

        def value(bound, intervals):
            rows = _bindings(own, {each.name: bound[each.name] for each in outer}, intervals)
            return any(test.value(row, intervals) for row in rows) != denied

        text = f"{'not ' * denied}exists ({', '.join(each.text for each in own)} where {test.text})"
        return Part(text, value, frozenset(each.name for each in outer))


def _bindings(variables, bound, intervals):
    rows = [bound]
    for each in variables:
        rows = [row | {each.name: one} for row in rows for one in each.candidates(row, intervals)]
    return rows


def _hold(conditions, row, intervals):
    return all(each.value(row, intervals) for each in conditions)
