"""Pairs each system's rows with those of the other files, by id or else in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from textgauge.arrays import Indices, expand_runs, offsets_of
from textgauge.errors import InputError, counted
from textgauge.files import lines
from textgauge.files.columns import is_caption
from textgauge.files.lines import Extent, common_count
from textgauge.files.numbering import are_shuffled_line_numbers, check_numberings
from textgauge.files.store import Store


@dataclass(frozen=True)
class Link:
    """Segment i has `counts[i]` rows of a store: `rows[starts[i]]` and those after it."""

    store: Store
    rows: Indices
    starts: Indices
    counts: Indices

    @classmethod
    def one_each(cls, store: Store, rows: Indices) -> Self:
        return cls(store, rows, np.arange(len(rows)), np.broadcast_to(np.int64(1), len(rows)))

    def rows_of(self, segments: Indices | slice) -> Indices:
        return self.rows[expand_runs(self.starts[segments], self.counts[segments])]

    def sizes(self) -> Indices:
        ends = offsets_of(self.store.sizes(self.rows))
        sizes: Indices = ends[self.starts + self.counts] - ends[self.starts]
        return sizes


@dataclass(frozen=True)
class Track:
    """One system: its rows, which of their hypotheses is its own, and its links to other files.

    `keys` are the segments' ids, which are in the rows of `named_by`.
    """

    store: Store
    rows: Indices
    column: int
    links: list[Link]
    keys: Indices | None
    named_by: Link | None
    warnings: list[str]


class Side:
    """A file of references, sources or labels."""

    def __init__(self, store: Store, gather: bool) -> None:
        self.store = store
        # COCO's annotations have a row for each caption, and more images than are evaluated.
        self.is_coco = store.reader.columns.are_captions
        self._gather = self.is_coco or (gather and store.reader.role == "reference")
        self._sorted: Indices | None = None

    def by_key(self) -> Indices:
        """The rows in the order of their ids, less any that only repeat the one before."""
        if self._sorted is None:
            store = self.store
            assert store.keys is not None
            rows = np.argsort(store.keys, kind="stable")
            again = np.diff(store.keys[rows]) == 0
            differs = np.flatnonzero(again & (np.diff(store.digests[rows]) != 0))
            if len(differs) and not self._gather:
                fix = "Keep one of them"
                if store.reader.role == "reference":
                    fix += ", or pass --gather-references if each is a reference"
                raise store.repeated(rows[differs[0] :][:2], fix + ".")
            self._sorted = rows if self._gather else rows[np.append(True, ~again)]
        return self._sorted


def track_of(
    store: Store, system: str, column: int, sides: Sequence[Side], skip: bool, count: int
) -> Track:
    rows = store.systems[system][:count]
    keys = None if store.keys is None else store.keys[rows]
    name, warnings, links = describe(store, system), list[str](), []
    if keys is not None:
        order = np.argsort(keys, kind="stable")
        again = np.flatnonzero(np.diff(keys[order]) == 0)
        if len(again):
            fix = (
                "Keep one of them. If they are from different systems, pass --system-column; "
                "if each row is a segment of its own, --id-column none."
            )
            if any(map(is_caption, store.reader.columns.hypotheses)):
                fix += " If this file holds the annotations, it goes after -r."
            raise store.repeated(rows[order[again[0] :][:2]], fix)
    for side in sides:
        if keys is None or side.store.keys is None:
            links.append(Link.one_each(side.store, np.arange(len(rows))))
            check_numberings(store.numbering(rows), side.store.numbering(links[-1].rows))
        else:
            links.append(_by_id(store, rows, name, side, skip, warnings))
    named_by = None if keys is None else Link.one_each(store, rows)
    in_order = any(keys is None or side.store.keys is None for side in sides)
    for link in links:
        if keys is None and link.store.keys is not None:
            own = link.store.keys[: len(rows)]
            if len(np.unique(own)) == len(own):
                keys, named_by = own, link
    if in_order and named_by:
        _check_order(named_by)
    return Track(store, rows, column, links, keys, named_by, warnings)


def describe(store: Store, system: str) -> str:
    return f"the system {system!r} of {store}" if system else str(store)


def count_in_order(systems: Sequence[tuple[Store, str]], sides: Sequence[Side]) -> list[int]:
    """Each system's number of segments, checked against any file that pairs with it in order."""

    def extent(store: Store, system: str, rows: Indices) -> Extent:
        least = len(rows) if system else min(store.least, len(rows))
        return Extent(describe(store, system), least, len(rows), store.reader.unit)

    def partners(store: Store) -> list[Store]:
        return [side.store for side in sides if store.keys is None or side.store.keys is None]

    shared = [(store, system) for store, system in systems if partners(store)]
    others = dict.fromkeys(other for store, _ in shared for other in partners(store))
    extents = [extent(store, system, store.systems[system]) for store, system in shared]
    extents += [extent(store, "", store.digests) for store in others]
    count = common_count(extents) if shared else 0
    return [
        count if partners(store) else common_count([extent(store, system, store.systems[system])])
        for store, system in systems
    ]


def _by_id(
    store: Store, rows: Indices, name: str, side: Side, skip: bool, warnings: list[str]
) -> Link:
    other, order = side.store, side.by_key()
    assert store.keys is not None
    assert other.keys is not None
    keys, known = store.keys[rows], other.keys[order]
    starts = np.searchsorted(known, keys)
    counts = np.searchsorted(known, keys, "right") - starts
    firsts = np.append(True, np.diff(known) != 0)
    if not counts.any():
        theirs = other.ids(order[firsts])
        raise InputError(
            f"No id of {name} ({store.ids(rows)}) is in {other} ({theirs}). Choose the "
            "columns to join by with --id-column, or pair the rows in order with --id-column none."
        )
    unmatched = rows[counts == 0]
    unused = order[~np.isin(known, keys) & firsts]
    for owner, strays, here, there, allowed in (
        (store, unmatched, name, str(other), skip),
        (other, unused, str(other), name, skip or side.is_coco or other.reader.role != "reference"),
    ):
        if len(strays):
            ids = f"{there} lacks {counted(len(strays), 'id')} of {here}: {owner.ids(strays)}"
            if not allowed:
                raise InputError(f"{ids}. Add them, or go on without them with --missing skip.")
            warnings.append(f"{ids}." + " They are left out." * (owner is other))
    return Link(other, order, starts, counts)


def _check_order(link: Link) -> None:
    """Refuses to pair in order a table whose ids show that it has been sorted or shuffled."""
    parts = np.split(link.rows, range(lines.PART_SEGMENTS, len(link.rows), lines.PART_SEGMENTS))
    if are_shuffled_line_numbers(id_ for rows in parts for id_ in link.store.columns(rows)["id"]):
        raise InputError(
            f"The ids of {link.store} look like line numbers, but are out of order "
            f"({link.store.ids(link.rows)}), and the file that it is paired with has no ids. "
            "Sort it by id, or pair the rows as they stand with --id-column none."
        )
