"""Opens any mix of tables and text files as sets of segments."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from textgauge.corpus import ONLY_SYSTEM
from textgauge.errors import InputError, unknown
from textgauge.files.cells import look_alikes
from textgauge.files.columns import NO_COLUMN, Chosen, column_named, role_of
from textgauge.files.joined import JoinedSet
from textgauge.files.joins import Side, count_in_order, track_of
from textgauge.files.naming import typed
from textgauge.files.opening import STANDARD_INPUT, InputFile
from textgauge.files.rows import EXTRAS, Reader
from textgauge.files.spelled import are_mostly_lists, refuse_printed, texts_in
from textgauge.files.store import Store


def open_tables(
    systems: Mapping[str, InputFile],
    references: Sequence[InputFile],
    source: InputFile | None = None,
    chosen: Chosen | None = None,
    labels: Mapping[str, InputFile] | None = None,
    *,
    skip: bool = False,
    gather: bool = False,
) -> list[JoinedSet]:
    """`chosen` has the user's column names by role.

    `labels` has, for "group" and "document", a file or else the name of a column as its path.
    With `skip`, ids that one side lacks are a warning. With `gather`, rows of a reference file that
    share an id are several references. With no systems, there is one whose hypotheses are empty.
    """
    labels = labels or {}
    chosen = {**(chosen or {}), **{role: [typed(file.path)] for role, file in labels.items()}}
    hints = [name for names in chosen.values() for name in names]
    leading = [Reader(file, "hypothesis", hints) for file in systems.values()]
    others = [Reader(file, "reference", hints) for file in references]
    others += [Reader(source, "source", hints)] if source else []
    for role, file in labels.items():
        is_file = file.path == STANDARD_INPUT or os.path.exists(file.path)  # noqa: PTH110
        if is_file and not _has_column([*leading, *others], chosen[role][0]):
            others.append(Reader(file, role))
            del chosen[role]
    _choose_columns(leading, others, chosen)
    _settle_lists(leading, others)
    warnings = [
        f"The references are those of -r, and not the ones in {reader.file}."
        for reader in leading
        if references
        and reader.file not in references
        and "reference" in map(role_of, reader.names)
    ]
    stores = _stored([*leading, *others])
    sides = [Side(store, gather) for store in stores[len(leading) :]]
    if not systems:
        return [_references_alone(sides)]
    named = _systems(dict(zip(systems, stores, strict=False)))
    counts = count_in_order([(store, system) for store, system, _ in named.values()], sides)
    sets: list[JoinedSet] = []
    for (name, (store, system, column)), count in zip(named.items(), counts, strict=True):
        track = track_of(store, system, column, sides, skip, count)
        if not any(joined.admit(name, track) for joined in sets):
            sets.append(JoinedSet({name: track}))
    warnings += [warning for store in stores for warning in store.warnings]
    warnings += look_alikes("systems", (name for store in stores for name in store.systems))
    warnings += look_alikes("groups", (name for store in stores for name in store.groups))
    if len(sets) > 1:
        one, other = (next(iter(joined.tracks)) for joined in sets[:2])
        warnings.append(
            f"{one} and {other} differ in their segments, references or sources, so their scores "
            "may not be comparable."
        )
    for joined in sets:
        joined.warnings += warnings
    return sets


def _references_alone(sides: list[Side]) -> JoinedSet:
    """The first file gives the segments: one for each of its ids, or else each of its rows."""
    store = sides[0].store
    if store.keys is not None:
        store.systems = {"": np.sort(np.unique(store.keys, return_index=True)[1])}
    [count] = count_in_order([(store, "")], sides)
    track = track_of(store, "", 0, sides, False, count)
    return JoinedSet({ONLY_SYSTEM: track})


def _stored(readers: list[Reader]) -> list[Store]:
    numbers: dict[str, int] = {}
    return [Store(reader, numbers) for reader in readers]


def _has_column(readers: Sequence[Reader], name: str) -> bool:
    return any(r.format != "text" and column_named(r.names, name) for r in readers)


def _choose_columns(leading: list[Reader], others: list[Reader], chosen: Chosen) -> None:
    readers = [*leading, *others]
    referenced = any(reader.role == "reference" for reader in others)
    for role, names in chosen.items():
        for name in names:
            if name.lower() != NO_COLUMN and not _has_column(readers, name):
                known = {n: None for r in readers if r.format != "text" for n in r.names}
                is_label = role in EXTRAS[1:]
                if not (known or is_label):
                    raise InputError(
                        f"{readers[0].file} is read as one segment a line, so it has no column "
                        f"{name!r}. If it is a table, pass {readers[0].file.format_flag('csv')}, "
                        "which also reads tabs."
                    )
                raise unknown(f"{role} column" + " or file" * is_label, name, known)

    def choose(reader: Reader, ids: Sequence[str]) -> None:
        own = {**chosen, "id": ids} if reader.format != "text" else {}
        # These need be in only one of the files.
        for role in own.keys() & {"id", "system", *EXTRAS} - {reader.role}:
            own[role] = [n for n in own[role] if n.lower() == NO_COLUMN or _has_column([reader], n)]
        if reader.role == "hypothesis" and referenced:
            own["reference"] = [NO_COLUMN]
        reader.choose(own)

    for reader in readers:
        choose(reader, chosen.get("id", ()))
    # Results with `id` and `image_id` meet annotations with `image_id` on the column they share.
    keyed = [reader for reader in readers if reader.columns.id]
    ids = [reader.columns.id for reader in readers if reader.columns.id]
    shared = [name for name in ids if all(_has_column([reader], name) for reader in keyed)]
    if shared and "id" not in chosen:
        images = [name for name in shared if "image" in name.lower()]
        for reader in keyed:
            # The `id` of COCO's annotations numbers the captions, which no result refers to.
            if images or not reader.columns.are_captions:
                choose(reader, (images or shared)[:1])
    for role in EXTRAS:
        holders = _holders(role, leading, others, chosen.get(role, ()))
        for reader in readers:
            if reader not in holders:
                reader.extras.pop(role, None)


def _settle_lists(leading: list[Reader], others: list[Reader]) -> None:
    """A cell that spells a list is judged by the texts opposite it, in whichever file."""
    beside = [text for r in others for text in texts_in(r.sample, r.columns.references)]
    for reader in leading:
        sample, columns = reader.sample, reader.columns
        if beside and reader.format != "text":
            refuse_printed(sample, columns, str(reader.file), beside)
        if are_mostly_lists(texts_in(sample, columns.hypotheses)):
            for other in others:
                other.listed = False


def _holders(
    role: str, leading: list[Reader], others: list[Reader], names: Sequence[str]
) -> list[Reader]:
    """An extra comes from the file given for it, or the hypotheses' tables, or a reference's."""

    def holds(reader: Reader) -> bool:
        return role in reader.extras and (not names or _has_column([reader], names[0]))

    given = [reader for reader in others if reader.role == role]
    lacking = [reader for reader in leading if not holds(reader)]
    holders = given or (list(filter(holds, others))[:1] if lacking else leading)
    if names and not holders and names[0].lower() != NO_COLUMN and lacking:
        raise InputError(
            f"{lacking[0].file} has no column {names[0]!r}. Every system needs it, unless the "
            "references have it."
        )
    return holders


def _systems(stores: Mapping[str, Store]) -> dict[str, tuple[Store, str, int]]:
    """By name, each system's store, its value in the system column and its hypothesis column."""
    found = []
    for stem, store in stores.items():
        for system in store.systems:
            for index, name in enumerate(store.reader.columns.system_names(system)):
                found.append((stem, name, (store, system, index)))
    uses = Counter(name or stem for stem, name, _ in found)
    named = {
        f"{stem}/{name}" if name and uses[name] > 1 else name or stem: place
        for stem, name, place in found
    }
    if len(named) < len(found):
        raise InputError("Two systems would get the same name. Rename one of the files.")
    return named
