"""Ways to damage a file. `random` is a `random.Random`."""

import io
import json
import re
import zipfile

WORDS = [
    *("0", "-1", "1", "2", "0.5", "1e9", "-1e9", "1e-9", "1e19", "1e38", "1e308", "1e999"),
    *("1e-320", "nan", "inf", "-inf", "NA", "true", "9" * 25, "9" * 5000, "x" * 5000, "99:99:99"),
    *("", " ", "é", "٣", "²", "\0", "\n", '"', "'", "{", "[", "(", "*", "^a$"),
    *("line", "tier", "end", "event", "recording", "time", "frame"),
]
VALUES = [None, True, -1, 0, 2, 1.0, 0.5, 10**8, 2**63, 1e9, 1e308, 1e-300, "", "x", [], [[]], {}]
VALUES += [[1], ["x"], [None], {"a": 1}, [{"path": 1}], {"path": 1}]
_WORD = re.compile(rb"[\w.+-]+")


def damaged(data, random):
    if data.startswith(b"PK") and random.random() < 0.8:
        return _in_archive(data, random)
    if data.startswith(b'{"') and random.random() < 0.8:
        return _in_json(data, random)
    return random.choice([_cut, _byte, _lines, _word, _word, _word, _every_word])(data, random)


def _cut(data, random):
    return data[: random.randrange(len(data))]


def _byte(data, random):
    place = random.randrange(len(data))
    return data[:place] + bytes([random.randrange(256)]) + data[place + 1 :]


def _lines(data, random):
    lines = data.split(b"\n")
    first = random.randrange(len(lines))
    chosen = slice(first, first + random.choice([1, 1, 2, 1000]))
    lines[chosen] = random.choice([[], lines[chosen] * 2, lines[chosen][::-1]])
    return b"\n".join(lines)


def _word(data, random):
    words = list(_WORD.finditer(data))
    if random.random() < 0.5:  # a wide table's first columns say the most
        words = [each for each in words if each.start() - data.rfind(b"\n", 0, each.start()) < 30]
    word = random.choice(words or [re.match(b"", data)])
    return data[: word.start()] + random.choice(WORDS).encode() + data[word.end() :]


def _every_word(data, random):
    word = random.choice(_WORD.findall(data) or [b" "])
    return data.replace(word, random.choice([w for w in WORDS if len(w) < 99]).encode())


def _in_json(data, random):
    holder = document = json.loads(data)
    while True:
        key = random.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if not (isinstance(holder[key], dict | list) and holder[key] and random.random() < 0.85):
            break
        holder = holder[key]
    holder[key] = random.choice(VALUES)
    if random.random() < 0.15:
        del holder[key]
    return json.dumps(document).encode()


def _in_archive(data, random):
    """The checksums stay right, so that the damage gets past them."""
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        chosen = random.choice(old.namelist() + old.namelist()[:1] * 3)
        for name in old.namelist():
            member = old.read(name)
            new.writestr(
                zipfile.ZipInfo(name), damaged(member, random) if name == chosen else member
            )
    return out.getvalue()
