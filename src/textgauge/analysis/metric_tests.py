"""Tests of whether two metrics agree with the same ratings equally well."""

import math
from dataclasses import replace

import numpy as np

from textgauge.analysis.measure import Measure, UndefinedError, quotient
from textgauge.analysis.resampling import ROUNDING, p_value
from textgauge.analysis.sample import Sample, renumbered
from textgauge.analysis.statistics import Groups
from textgauge.arrays import Floats
from textgauge.errors import InputError, require, unknown

METRIC_TESTS = ("permutation", "williams")


def check_test(test: str, measure: Measure) -> None:
    if test not in METRIC_TESTS:
        raise unknown("test", str(test), METRIC_TESTS)
    is_product_moment = measure.statistic.name in ("pearson", "spearman")
    if test == "williams" and (not is_product_moment or measure.by == "item"):
        raise InputError(
            "Williams' test is for pearson or spearman, over all rows or over systems. "
            "The permutation test works with every statistic and level."
        )


def delta_and_p(test: str, measure: Measure, first: Sample, second: Sample) -> tuple[float, float]:
    """The first metric's lead and its two-sided p-value, on the rows that both scored."""
    both = ~np.isnan(first.scores) & ~np.isnan(second.scores) & ~np.isnan(first.ratings)
    first, second = first.take(both), second.take(both)
    values = measure.correlation(first).value, measure.correlation(second).value
    if measure.over_system_scores:
        first, second, measure = first.by_system(), second.by_system(), replace(measure, by="all")
    delta = values[0] - values[1]
    if test == "williams":
        between = measure.measured(replace(first, ratings=second.scores)).value
        return delta, _williams(*values, between, len(first))
    return delta, p_value(_permuted(measure, first, second), delta)


def _williams(first: float, second: float, between: float, count: int) -> float:
    """Williams (1959), for two correlations that share a variable."""
    if count < 4:
        raise UndefinedError(f"Williams' test needs at least 4 rows or systems, and got {count}.")
    if abs(first - second) <= ROUNDING:
        return 1.0
    determinant = 1 - first**2 - second**2 - between**2 + 2 * first * second * between
    variance = 2 * determinant * (count - 1) / (count - 3)
    variance += ((first + second) / 2) ** 2 * (1 - between) ** 3
    if variance <= ROUNDING**2 or between <= ROUNDING - 1:
        raise UndefinedError(
            "Williams' test is undefined, since one metric is a linear function of the other. "
            "Use the permutation test."
        )
    t = abs(first - second) * math.sqrt((count - 1) * (1 + between) / variance)
    return 2 * float(require("scipy.special", "analysis", "Williams' test").stdtr(count - 3, -t))


def _permuted(measure: Measure, first: Sample, second: Sample) -> Floats:
    """The difference, after the metrics swap the scores of whole inputs at random."""
    blocks = measure.resampling.flips(measure.resampled_units(first))
    if measure.by == "item":
        own, other = measure.by_unit(first), measure.by_unit(second)
        moved = np.concatenate([flips @ (other - own) for flips in blocks])
        return quotient(own.sum(axis=0) + moved) - quotient(other.sum(axis=0) - moved)

    def standardised(sample: Sample) -> Floats:
        scores = sample.scores
        if measure.statistic.ordinal:
            scores = Groups(scores, scores, np.array([len(scores)])).ranking(scores).average
        scaled: Floats = (scores - scores.mean()) / scores.std()
        return scaled

    def value(scores: Floats) -> float:
        return measure.measured(replace(first, scores=scores)).value

    own, other, units = standardised(first), standardised(second), renumbered(first.units)
    swaps = (flips[units] for block in blocks for flips in block)
    return np.array(
        [value(np.where(s, other, own)) - value(np.where(s, own, other)) for s in swaps]
    )
