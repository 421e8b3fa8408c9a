"""Statistics of agreement between scores and ratings, for many groups of rows at once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from textgauge.analysis.resampling import ROUNDING
from textgauge.arrays import Array, Floats, Indices, Mask, offsets_of
from textgauge.errors import InputError, unknown
from textgauge.kernels import pairs
from textgauge.metrics.base import ratio

# Tie calibration holds a gap for every pair, in about 1 GB at this count.
MAX_CALIBRATED_PAIRS = 50_000_000


def least_gap(threshold: float) -> float:
    """Just under the threshold, since 13/3 - 10/3 comes out as less than 1."""
    return threshold * (1 - ROUNDING)


class Ranking(NamedTuple):
    """`order` sorts each group's rows into runs of equal values, of which it has `run_counts`.

    `lowest` is each run's first rank within its group, from 0, and `ties` is its length.
    """

    order: Indices
    run_counts: Indices
    lowest: Indices
    ties: Indices

    def by_row(self, of_runs: Array) -> Array:
        values = np.empty(len(self.order), of_runs.dtype)
        values[self.order] = of_runs.repeat(self.ties)
        return values

    @property
    def average(self) -> Floats:
        return self.by_row(self.lowest + (self.ties + 1) / 2)

    @property
    def tied_pairs(self) -> Floats:
        return np.add.reduceat(self.ties * (self.ties - 1), offsets_of(self.run_counts)[:-1]) / 2


@dataclass(frozen=True)
class Groups:
    """Consecutive groups of rows, of these `sizes`, with no value missing."""

    scores: Floats
    ratings: Floats
    sizes: Indices
    threshold: float = 0.0

    @cached_property
    def offsets(self) -> Indices:
        return offsets_of(self.sizes)

    @property
    def pair_counts(self) -> Floats:
        return self.sizes * (self.sizes - 1) / 2

    def total(self, values: Floats) -> Floats:
        sums: Floats = np.add.reduceat(values, self.offsets[:-1])
        return sums

    def order(self, values: Floats) -> Indices:
        order = np.argsort(values)
        if len(self.sizes) == 1:
            return order
        codes = np.arange(len(self.sizes)).repeat(self.sizes)
        return order[codes[order].argsort(kind="stable")]

    def ranking(self, values: Floats) -> Ranking:
        order = self.order(values)
        ordered = values[order]
        opens_run = np.concatenate([[True], ordered[1:] != ordered[:-1], [True]])
        opens_run[self.offsets] = True
        bounds = np.flatnonzero(opens_run)
        run_counts = np.diff(bounds.searchsorted(self.offsets))
        lowest = bounds[:-1] - self.offsets[:-1].repeat(run_counts)
        return Ranking(order, run_counts, lowest, np.diff(bounds))

    def deviations(self, values: Floats) -> Floats:
        """From each group's mean, on a scale at which squares neither overflow nor vanish."""
        starts = self.offsets[:-1]
        least, most = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
        scale = max(-least.min(), most.max()) or 1.0
        scaled: Floats = values / scale
        # Rounding must not give a constant group any spread.
        means = np.where(least < most, self.total(scaled) / self.sizes, least / scale)
        scaled -= means.repeat(self.sizes) if len(means) > 1 else means
        return scaled

    @cached_property
    def rankings(self) -> tuple[Ranking, Ranking]:
        return self.ranking(self.scores), self.ranking(self.ratings)

    def ranked_pairs(self, threshold: float = 0.0) -> Floats:
        """[3, groups]: of the pairs that people ranked, the concordant, discordant and tied."""
        by_score, (order, *_) = self.rankings
        counts = np.zeros((len(self.sizes), 3), np.int64)
        scratch = np.empty((2, self.sizes.max() + 1), np.int64)
        ranks, gap = by_score.by_row(by_score.lowest)[order], least_gap(threshold)
        pairs.count_pairs(ranks, self.ratings[order], self.offsets, gap, *scratch, counts)
        return counts.T.astype(np.float64)


class Measured(NamedTuple):
    """Each group's part of the value, which is the sum of `amounts` over the sum of `weights`."""

    amounts: Floats
    weights: Floats
    epsilon: float | None = None

    @property
    def value(self) -> float:
        return float(self.amounts.sum() / self.weights.sum()) if self.weights.any() else np.nan


def _averaged(numerators: Floats, denominators: Floats) -> Measured:
    """Groups count equally, and those whose denominator is 0 not at all."""
    weights = (denominators > 0).astype(np.float64)
    return Measured(np.clip(ratio(numerators, denominators), -1, 1), weights)


def _product_moment(groups: Groups, first: Floats, second: Floats) -> Measured:
    first, second = groups.deviations(first), groups.deviations(second)
    spread = np.sqrt(groups.total(first**2)) * np.sqrt(groups.total(second**2))
    return _averaged(groups.total(first * second), spread)


def pearson(groups: Groups) -> Measured:
    return _product_moment(groups, groups.scores, groups.ratings)


def spearman(groups: Groups) -> Measured:
    return _product_moment(groups, *(ranking.average for ranking in groups.rankings))


def kendall_a(groups: Groups) -> Measured:
    concordant, discordant, _ = groups.ranked_pairs()
    return _averaged(concordant - discordant, groups.pair_counts)


def kendall_b(groups: Groups) -> Measured:
    concordant, discordant, _ = groups.ranked_pairs()
    untied = [groups.pair_counts - own.tied_pairs for own in groups.rankings]
    return _averaged(concordant - discordant, np.sqrt(untied[0] * untied[1]))


def kendall_c(groups: Groups) -> Measured:
    concordant, discordant, _ = groups.ranked_pairs()
    classes = np.minimum(*(own.run_counts for own in groups.rankings))
    return _averaged(2 * (concordant - discordant), groups.sizes**2 * (classes - 1) / classes)


def kendall_like(groups: Groups) -> Measured:
    """WMT's tau: pooled over groups, with the metric's ties counted against it."""
    concordant, discordant, tied = groups.ranked_pairs(groups.threshold)
    return Measured(concordant - discordant - tied, concordant + discordant + tied)


def accuracy(groups: Groups) -> Measured:
    concordant, discordant, tied = groups.ranked_pairs(groups.threshold)
    return Measured(concordant, concordant + discordant + tied)


class _Gaps(NamedTuple):
    """[pairs, groups] score gaps, for the groups of one size, and what people made of each pair."""

    groups: Indices
    gaps: Floats
    tied: Mask
    concordant: Mask


def _gaps_among(groups: Groups, size: int) -> _Gaps:
    chosen = np.flatnonzero(groups.sizes == size)
    rows = groups.offsets[chosen] + np.arange(size)[:, None]
    scores, ratings = groups.scores[rows], groups.ratings[rows]
    shape = size * (size - 1) // 2, len(chosen)
    found = _Gaps(chosen, np.empty(shape), np.empty(shape, bool), np.empty(shape, bool))
    for row in range(1, size):
        span = slice(row * (row - 1) // 2, row * (row + 1) // 2)
        ahead, preferred = scores[row] - scores[:row], np.sign(ratings[row] - ratings[:row])
        found.gaps[span] = np.abs(ahead)
        found.tied[span] = preferred == 0
        found.concordant[span] = ahead * preferred > 0
    return found


def tie_accuracy(groups: Groups) -> Measured:
    """Pairwise accuracy with tie calibration (Deutsch, Foster and Freitag 2023).

    Scores at most epsilon apart count as tied. Raising epsilon gains the pairs that people tied
    and loses those that were concordant, so the best one is 0 or the gap of a tied pair.
    """
    counts = groups.pair_counts
    if counts.sum() > MAX_CALIBRATED_PAIRS:
        raise InputError(
            f"tie-accuracy would compare {counts.sum():,.0f} pairs, and takes at most "
            f"{MAX_CALIBRATED_PAIRS:,}. Compare within each input: by='item' (--by item)."
        )
    by_size = [_gaps_among(groups, size) for size in set(groups.sizes.tolist()) - {1}]
    gains = [np.sort(own.gaps[own.tied]) for own in by_size]
    candidates = np.unique(np.concatenate([[0.0], *gains]))
    merits = np.zeros(len(candidates))
    for own, gained in zip(by_size, gains, strict=True):
        lost = own.gaps[own.concordant]
        lost.sort()
        net = gained.searchsorted(candidates, "right") - lost.searchsorted(candidates, "right")
        merits += net / len(own.gaps)
    # The smallest of the best, which rounding must not tell apart.
    epsilon = float(candidates[np.argmax(merits >= merits.max() - 1e-10)])
    right = np.zeros(len(counts))
    for own in by_size:
        right[own.groups] = np.where(own.gaps <= epsilon, own.tied, own.concordant).sum(axis=0)
    return _averaged(right, counts)._replace(epsilon=epsilon)


class Statistic(NamedTuple):
    """`least` is the fewest rows or systems over which it means anything.

    An `ordinal` one reads only the scores' order. One `of_ranked_pairs` is, by its definition,
    about outputs for the same input. Soft accuracy compares tests and has no `measure` of groups.
    """

    name: str
    measure: Callable[[Groups], Measured] | None
    least: int = 3
    ordinal: bool = True
    of_ranked_pairs: bool = False


STATISTICS = {
    statistic.name: statistic
    for statistic in (
        Statistic("pearson", pearson, ordinal=False),
        Statistic("spearman", spearman),
        Statistic("kendall-a", kendall_a),
        Statistic("kendall-b", kendall_b),
        Statistic("kendall-c", kendall_c),
        Statistic("kendall-like", kendall_like, 2, of_ranked_pairs=True),
        Statistic("accuracy", accuracy, 2, of_ranked_pairs=True),
        Statistic("tie-accuracy", tie_accuracy, 2, ordinal=False),
        Statistic("soft-accuracy", None, 2, ordinal=False),
    )
}


def statistic_named(name: str) -> Statistic:
    plain = str(name).lower().replace("_", "-")
    if plain in ("kendall", "tau"):
        raise InputError(
            "Kendall's tau has variants that differ on ties, so name one: kendall-b (SciPy's "
            "default), kendall-a, kendall-c, or WMT's kendall-like."
        )
    if plain not in STATISTICS:
        raise unknown("statistic", str(name), STATISTICS)
    return STATISTICS[plain]
