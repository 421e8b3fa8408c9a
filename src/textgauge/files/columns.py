"""Which of a table's columns hold the hypotheses, the references and the rest."""

import functools
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from textgauge.errors import InputError, unknown

NO_COLUMN = "none"
ROLES = ("hypothesis", "reference", "source", "system", "id")
# By role, the column names that the user gave.
Chosen = Mapping[str, Sequence[str]]

_KIND_OF_TEXT = r"(?:_?(?:text|summary|translation|caption|answer|response|sentence)s?)?"
_NUMBER = r"(?:_?\d+|_[a-z]|(?<=ref)[a-e])?"
_NAME_OF = "(?:_?(?:名|名称|名稱|명|이름))?"
_TEXTS = "text|sentence|segment|caption|summary|translation|answer|response|completion"


def _pattern(stems: str, kind: str = "", number: str = "") -> re.Pattern[str]:
    return re.compile(f"(?P<stem>(?:{stems}){kind}){number}")


# For each role, the names in falling order of certainty. A later pattern is tried only when no
# column matches an earlier one.
_NAMES = {
    "hypothesis": [
        _pattern(
            "hypothes[ie]s|hyps?|predict(?:ions?|ed)?|preds?|candidates?|cands?|mt|generated"
            "|generations?|(?:model_?|system_?|actual_?)?outputs?",
            _KIND_OF_TEXT,
            _NUMBER,
        ),
    ],
    "reference": [
        _pattern(
            "references?|refs?|targets?|tgt|gold|ground_?truths?|expected(?:_?output)?",
            _KIND_OF_TEXT,
            _NUMBER,
        )
    ],
    "source": [
        _pattern("sources?|src", _KIND_OF_TEXT),
        _pattern("input|article|document|prompt", _KIND_OF_TEXT),
    ],
    # Texts that are not found stop the command. Systems that are not found would be pooled, and
    # ids ignored, without a word, so these two roles have their Chinese and Korean names too.
    "system": [
        _pattern("sys(?:tem)?(?:_?name|_?id)?"),
        _pattern("model(?:_?name|_?id)?"),
        _pattern(f"(?:系统|系統|시스템){_NAME_OF}"),
        _pattern(f"(?:模型|모델){_NAME_OF}"),
        # Mechanical Turk puts "Input." before each column that was uploaded.
        _pattern("input_(?:system|model)(?:_?name|_?id)?"),
    ],
    "id": [
        _pattern("id"),
        _pattern("(?:seg|segment|sent|sentence|example|sample|item|question)_?id|uid"),
        _pattern("image_?id"),
        _pattern("编号|編號|번호"),
        _pattern("input_id"),
    ],
    # These say that a column is text, but not whose.
    "text": [_pattern(f"(?:{_TEXTS})s?|summaries")],
}


@dataclass(frozen=True)
class Columns:
    """Names as the table spells them. Several hypothesis columns are a system each."""

    hypotheses: tuple[str, ...] = ()
    references: tuple[str, ...] = ()
    source: str | None = None
    system: str | None = None
    id: str | None = None

    @property
    def are_captions(self) -> bool:
        """Whether these are references as in COCO's annotations: a row for each caption."""
        return self.id is not None and any(map(is_caption, self.references))

    def system_names(self, system: str) -> list[str]:
        """For each hypothesis column, given the value in the system column. A name may be empty."""
        if len(self.hypotheses) == 1:
            return [system]
        return [f"{system}/{column}" if system else column for column in self.hypotheses]


def chosen_by_role(columns: Mapping[str, str | Iterable[str]] | None) -> dict[str, list[str]]:
    """The `columns=` argument of a Python call, checked."""
    chosen = {}
    for role, names in (columns or {}).items():
        if role not in ROLES:
            raise unknown("role of a column", role, ROLES)
        chosen[role] = [names] if isinstance(names, str) else list(names or ())
    return chosen


def plain_name(name: str) -> str:
    """'Reference 1 ' and 'reference_1' are one name."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", name).casefold()).strip("_")


@functools.lru_cache(maxsize=1024)
def role_of(name: str) -> str | None:
    plain = plain_name(name)
    matching = (role for role, tiers in _NAMES.items() if any(t.fullmatch(plain) for t in tiers))
    return next(matching, None)


def format_of_first_line(line: str) -> str:
    """'json' or 'csv' if the line holds the usual names as keys or headings, and else 'text'."""
    texts = {"hypothesis", "reference"}
    if re.match(r'(\[\s*)?\{\s*"', line):
        keys = re.findall(r'[{,]\s*"([^"\\]{1,40})"\s*:', line)
        roles = set(map(role_of, keys))
        is_table = roles & texts or {"id", "text"} <= roles
        return "json" if is_table else "text"
    if line in ("[", "{"):
        return "json"
    roles = {role_of(cell) for cell in re.split("[,;\t]", line)} - {None}
    return "csv" if len(roles) > 1 and roles & {*texts, "id"} else "text"


def find_columns(
    names: Iterable[str],
    place: str,
    chosen: Chosen | None = None,
    role: str = "hypothesis",
) -> Columns:
    """The columns of the table at `place`, which must have one for `role`.

    A table of references or of sources has no hypotheses and no systems.
    """
    names, chosen = list(names), chosen or {}
    roles = {
        "hypothesis": ROLES,
        "reference": ("reference", "source", "id"),
    }.get(role, (role, "id"))
    found = {own: _chosen(names, chosen[own], place) for own in roles if chosen.get(own)}
    for own in ("source", "system"):
        if len(found.get(own, ())) > 1:
            raise _ambiguous(found[own], own, place)
    free = [name for name in names if not any(name in taken for taken in found.values())]
    found |= {own: _usual(free, own, place) for own in roles if own not in found}
    if not found[role]:
        found[role] = _only_text(free, role, place, names)
    if not chosen.get("id") and is_caption(found[role][0]):
        # In COCO's files, `id` numbers the captions and `image_id` says what they describe.
        found["id"] = [name for name in names if plain_name(name) == "image_id"] or found["id"]
    source, system, id_ = (next(iter(found.get(r, ())), None) for r in ("source", "system", "id"))
    hypotheses, references = (tuple(found.get(r, ())) for r in ("hypothesis", "reference"))
    return Columns(hypotheses, references, source, system, id_)


def is_caption(name: str) -> bool:
    return plain_name(name) == "caption"


def column_named(names: Sequence[str], wanted: str) -> str | None:
    """The column that the user means, in whatever letter case."""
    if wanted in names:
        return wanted
    return next((name for name in names if plain_name(name) == plain_name(wanted)), None)


def flattened(record: Mapping[str, Any], depth: int = 3) -> dict[str, Any]:
    """With the fields of nested objects under dotted names too, such as `meta.domain`."""
    flat = dict(record)
    for name, value in record.items():
        if isinstance(value, dict) and depth:
            flat |= {f"{name}.{key}": item for key, item in flattened(value, depth - 1).items()}
    return flat


def column_names(records: Iterable[Mapping[str, Any]]) -> list[str]:
    """Of flattened records. An object is no column, but each of its fields is."""
    is_object: dict[str, bool] = {}
    for record in records:
        for name, value in record.items():
            is_object[name] = is_object.get(name) or isinstance(value, dict)
    return [name for name in is_object if not is_object[name]]


def _chosen(names: list[str], wanted: Sequence[str], place: str) -> list[str]:
    columns = []
    for name in wanted:
        column = column_named(names, name)
        if column is not None:
            columns.append(column)
        elif name.lower() != NO_COLUMN:
            raise InputError(f"{place}: {unknown('column', name, names)}")
    return list(dict.fromkeys(columns))


def _usual(names: list[str], role: str, place: str) -> list[str]:
    for pattern in _NAMES[role]:
        stems = {n: match["stem"] for n in names if (match := pattern.fullmatch(plain_name(n)))}
        numbered = role == "reference" and len(set(stems.values())) == 1
        if len(stems) == 1 or numbered:
            return list(stems)
        if stems and role == "source" and pattern is not _NAMES[role][0]:
            # Few metrics read the source, and those that do will ask for it.
            return []
        if stems:
            raise _ambiguous(list(stems), role, place)
    return []


def _only_text(free: list[str], role: str, place: str, names: list[str]) -> list[str]:
    """A column such as `caption` or `summary`, if it can be nothing else."""
    texts = [name for name in free if role_of(name) == "text"]
    if role == "hypothesis" and "reference" in map(role_of, names):
        # Beside references, a plain `text` is as often the source.
        texts = [name for name in texts if plain_name(name) not in ("text", "sentence", "segment")]
    if len(texts) > 1:
        raise _ambiguous(texts, role, place)
    if not texts:
        listed = ", ".join(repr(name[:40]) for name in names[:30]) or "none"
        raise InputError(
            f"{place} has no {role} column. Its columns are: {listed}. Name one with "
            f"--{role}-column, or give the table a header row with {role!r} in it."
        )
    return texts


def _ambiguous(names: list[str], role: str, place: str) -> InputError:
    several = ", and repeat the flag to use several" * (role in ("hypothesis", "reference"))
    return InputError(
        f"{place}: {' or '.join(map(repr, names))} could be the {role} column. "
        f"Choose with --{role}-column{several}."
    )
