import itertools

import numpy as np
import pandas
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

import textgauge as tg
from textgauge.analysis import statistics

SCIPY = {
    "pearson": stats.pearsonr,
    "spearman": stats.spearmanr,
    "kendall-b": stats.kendalltau,
    "kendall-c": lambda x, y: stats.kendalltau(x, y, variant="c"),
}
# A score, a rating and an item, with ties of every kind.
rated_rows = st.lists(
    st.tuples(st.integers(0, 9).map(lambda n: n / 4), st.integers(0, 3), st.integers(0, 3)),
    min_size=3,
    max_size=30,
).filter(lambda rows: all(len({row[side] for row in rows}) > 1 for side in (0, 1)))


def grouped(rows, by):
    keys = {row[2] for row in rows} if by == "item" else [None]
    return [[row[:2] for row in rows if key in (None, row[2])] for key in keys]


def gaps(group):
    return [(a[0] - b[0], a[1] - b[1]) for a, b in itertools.combinations(group, 2)]


def ours(rows, statistic, by, **options):
    scores, ratings, items = zip(*rows, strict=True)
    return tg.correlate(scores, ratings, statistic, items, by=by, **options)


def matrices(systems=6, items=40, noise=(1.0,), seed=0):
    """Ratings, and then a metric for each noise, as [systems, items]."""
    generator = np.random.default_rng(seed)
    human = generator.normal(size=(systems, items)) + np.arange(systems)[:, None] / 8
    return human, *(human + own * generator.normal(size=human.shape) for own in noise)


@pytest.mark.parametrize(("variant", "tau"), [("a", 0.733333), ("b", 0.848668), ("c", 0.916667)])
def test_the_variants_of_kendall_s_tau(variant, tau):
    found = tg.correlate([0.1, 0.3, 0.3, 0.5, 0.7, 0.9], [1, 1, 2, 2, 3, 3], f"kendall-{variant}")
    assert found.value == pytest.approx(tau, abs=1e-6)


@pytest.mark.parametrize("statistic", SCIPY)
@given(rows=rated_rows, by=st.sampled_from(["all", "item"]))
def test_against_scipy(statistic, rows, by):
    columns = [np.transpose(group) for group in grouped(rows, by)]
    values = [SCIPY[statistic](x, y)[0] for x, y in columns if np.ptp(x) and np.ptp(y)]
    assume(values)
    found = ours(rows, statistic, by)
    assert found.value == pytest.approx(np.mean(values), abs=1e-12)
    assert (found.groups, found.skipped) == (len(values), len(columns) - len(values))


@pytest.mark.parametrize("statistic", SCIPY)
def test_many_rows_against_scipy(statistic):
    human, metric = (own.ravel().round(1) for own in matrices(items=500))
    expected = SCIPY[statistic](metric, human)[0]
    assert tg.correlate(metric * 1e-200, human, statistic).value == pytest.approx(expected)


@given(rows=rated_rows, by=st.sampled_from(["all", "item"]), threshold=st.integers(0, 2))
def test_pair_statistics_against_brute_force(rows, by, threshold):
    groups = [gaps(group) for group in grouped(rows, by) if len(group) > 1]
    right = [m * h > 0 for own in groups for m, h in own if h and abs(h) >= threshold]
    assume(right)
    assert ours(rows, "accuracy", by, threshold=threshold).value == pytest.approx(np.mean(right))
    tau = (sum(right) - right.count(False)) / len(right)
    assert ours(rows, "kendall-like", by, threshold=threshold).value == pytest.approx(tau)
    tau_a = np.mean([np.mean([np.sign(m * h) for m, h in own]) for own in groups])
    assert ours(rows, "kendall-a", by).value == pytest.approx(tau_a)


@given(rows=rated_rows, by=st.sampled_from(["all", "item"]))
def test_tie_calibration_against_brute_force(rows, by):
    groups = [gaps(group) for group in grouped(rows, by) if len(group) > 1]
    assume(groups)

    def accuracy(epsilon):
        verdicts = [
            [np.sign(m) * (abs(m) > epsilon) == np.sign(h) for m, h in own] for own in groups
        ]
        return round(np.mean([np.mean(own) for own in verdicts]), 12)

    best = max(sorted({0, *(abs(m) for own in groups for m, _ in own)}), key=accuracy)
    found = ours(rows, "tie-accuracy", by)
    assert (found.value, found.epsilon) == (pytest.approx(accuracy(best)), best)


def test_rounding_gives_a_constant_input_no_correlation():
    assert np.mean([0.1] * 3) != 0.1
    rows = [(0.1, 1, "a"), (0.1, 2, "a"), (0.1, 4, "a"), (0, 1, "b"), (1, 2, "b")]
    found = ours(rows, "pearson", "item")
    assert (found.value, found.skipped) == (pytest.approx(1), 1)


def test_soft_accuracy_against_exact_permutation_tests():
    human, metric = (own.round() for own in matrices(systems=4, items=10))
    signs = np.array(list(itertools.product((1, -1), repeat=10)))

    def p_values(scores):
        leads = [a - b for a, b in itertools.combinations(scores, 2)]
        return np.array([np.mean(signs @ lead >= lead.sum()) for lead in leads])

    exact = 1 - np.abs(p_values(human) - p_values(metric)).mean()
    assert exact < 0.9
    assert tg.correlate(metric, human, "soft-accuracy").value == pytest.approx(exact, abs=0.02)
    assert tg.correlate(0.1 * human + 0.3, human, "soft-accuracy").value == 1
    human[2, 4] = np.nan
    assert tg.correlate(metric, human, "soft-accuracy").skipped == 1


def test_by_system_takes_the_means_of_the_rated_rows():
    human, metric = matrices()
    human[0, :30] = np.nan
    means = [np.nanmean(own, axis=1) for own in (metric + 0 * human, human)]
    systems = np.repeat(list("abcdef"), 40)
    found = tg.correlate(metric.ravel(), human.ravel(), "pearson", systems=systems, by="system")
    assert found.value == pytest.approx(stats.pearsonr(*means)[0])
    assert (found.points, found.missing) == (6, 30)
    assert tg.correlate(metric, human, "pearson", by="system") == found


def test_equal_means_are_tied_in_any_order_of_summation():
    human = [[0.1, 0.2, 0.3], [0.3, 0.2, 0.1], [1, 1, 1]]
    found = tg.correlate([[1] * 3, [2] * 3, [3] * 3], human, by="system")
    assert found.value == pytest.approx(stats.kendalltau([1, 2, 3], [0.2, 0.2, 1])[0])


def test_missing_ratings_and_several_raters():
    found = tg.correlate([1, 2, 3, 4, 5], [[1, 2], None, [2, None, 4], pandas.NA, 3])
    assert found.value == pytest.approx(stats.kendalltau([1, 3, 5], [1.5, 3, 3])[0])
    assert (found.points, found.missing) == (3, 2)


def test_equal_means_of_different_ratings_are_tied():
    assert (0.1 + 0.5) / 2 != (0.2 + 0.4) / 2
    found = tg.correlate([1, 2, 3, 4], [[0.1, 0.5], [0.2, 0.4], [1, 1], None])
    assert found.value == pytest.approx(stats.kendalltau([1, 2, 3], [0.3, 0.3, 1])[0])


def test_ranked_pairs_are_formed_within_items_by_default():
    rows = [1, 0, 11, 10], [1, 0, 1, 0], "accuracy", ["a", "a", "b", "b"]
    assert (tg.correlate(*rows).value, tg.correlate(*rows, by="all").value) == (1, 0.75)


def test_pearson_s_interval_is_near_fisher_s():
    human, metric = (own.ravel() for own in matrices(items=80))
    found = tg.correlate(metric, human, "pearson", confidence=True)
    expected = stats.pearsonr(metric, human).confidence_interval()
    assert found.interval == pytest.approx(expected, abs=0.015)


def test_the_interval_by_item_is_near_student_s():
    human, metric = matrices()
    each = [stats.pearsonr(x, y)[0] for x, y in zip(metric.T, human.T, strict=True)]
    found = tg.correlate(metric, human, "pearson", by="item", confidence=True, resamples=5000)
    expected = stats.ttest_1samp(each, 0).confidence_interval()
    assert found.interval == pytest.approx(expected, abs=0.02)


def test_repeating_an_input_s_rows_does_not_narrow_the_interval():
    human, metric = (own.ravel() for own in matrices(items=10))
    options = {"statistic": "pearson", "confidence": True, "resamples": 200}
    once = tg.correlate(metric, human, **options)
    repeated = tg.correlate(metric.repeat(3), human.repeat(3), items=np.arange(180) // 3, **options)
    assert repeated.interval == pytest.approx(once.interval)


@pytest.mark.parametrize("statistic", statistics.STATISTICS)
def test_every_statistic_has_an_interval_and_a_test_over_systems(statistic):
    human, metric = matrices(items=12)
    options = {"statistic": statistic, "by": "system", "resamples": 40}
    low, high = tg.correlate(metric, human, confidence=True, **options).interval
    assert -1 <= low < high <= 1
    assert tg.compare_metrics(metric, 2 * metric, human, **options).p_value == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("test", "by", "items"), [("williams", "all", 5), ("permutation", "item", 30)]
)
def test_equally_good_metrics_differ_one_time_in_twenty(test, by, items):
    def p_value(seed):
        human, *metrics = matrices(items=items, noise=(1, 1), seed=seed)
        return tg.compare_metrics(*metrics, human, "pearson", by=by, test=test, seed=seed).p_value

    p_values = [p_value(seed) for seed in range(600)]
    assert np.mean(np.less_equal(p_values, 0.05)) == pytest.approx(0.05, abs=0.025)
    assert stats.kstest(p_values, "uniform").pvalue > 0.01


def test_the_permutation_test_against_scipy_s_exact_one():
    human, *metrics = (own.ravel() for own in matrices(2, 5, noise=(0.5, 2)))

    def lead(first, second):
        return np.corrcoef(first, human)[0, 1] - np.corrcoef(second, human)[0, 1]

    exact = stats.permutation_test([*map(stats.zscore, metrics)], lead, permutation_type="samples")
    found = tg.compare_metrics(100 * metrics[0], metrics[1], human, "pearson", resamples=2000)
    assert found.delta == pytest.approx(exact.statistic)
    assert found.p_value == pytest.approx(exact.pvalue, abs=0.03)


def test_williams_against_the_formula():
    human, *metrics = (own.ravel() for own in matrices(2, 15, noise=(0.6, 1.2)))
    r = np.corrcoef([human, *metrics])
    divisor = 2 * np.linalg.det(r) * 29 / 27 + (r[0, 1] + r[0, 2]) ** 2 / 4 * (1 - r[1, 2]) ** 3
    t = (r[0, 1] - r[0, 2]) * np.sqrt(29 * (1 + r[1, 2]) / divisor)
    found = tg.compare_metrics(*metrics, human, "pearson", test="williams")
    assert found.p_value == pytest.approx(2 * stats.t.sf(abs(t), 27))
    with pytest.raises(tg.InputError, match="for pearson or spearman"):
        tg.compare_metrics(*metrics, human, test="williams")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"human_scores": [1, 2, 3]}, "metric_scores has 4 rows and human_scores has 3"),
        ({"items": [1, 2]}, "items has 2"),
        ({"items": [1, None, 2, 2]}, r"items\[1\] is missing"),
        ({"metric_scores": [0.1] * 4}, "every row has the same metric score"),
        ({"human_scores": [3, 3, 3, None]}, "same human rating"),
        ({"human_scores": [None] * 4}, "None of the 4 rows"),
        ({"human_scores": [1, 2, None, None]}, "at least 3 rows"),
        ({"human_scores": [1, "good", 2, 3]}, r"human_scores\[1\] is 'good'"),
        ({"metric_scores": np.array([1, np.inf, 2, 3])}, "not a finite number"),
        ({"human_scores": ["1", "1,67", "2", "3"]}, "decimal comma"),
        ({"metric_scores": []}, "is empty"),
        ({"metric_scores": np.eye(4)}, "must have that shape"),
        ({"by": "system", "systems": list("aabb")}, "at least 3 systems"),
        ({"by": "system"}, "each row's system"),
        ({"by": "item"}, "each row's input"),
        ({"by": "item", "items": list("abcd")}, "no input has two"),
        ({"by": "item", "items": list("aabb"), "human_scores": [1, 1, 2, 2]}, "within every input"),
        ({"by": "document"}, "Unknown level"),
        ({"statistic": "kendall"}, "name one"),
        ({"statistic": "accuracy", "threshold": 25}, "25 apart"),
        ({"statistic": "soft-accuracy", "items": [1, 2, 3, 4], "systems": [1, 1, 2, 2]}, "every"),
        (
            {
                "metric_scores": pandas.Series([1, 2, 3, 4]),
                "human_scores": pandas.Series([1, 3, 2, 4]).sort_values(),
            },
            "different pandas indexes",
        ),
        (
            {"metric_scores": range(20_000), "human_scores": range(20_000)}
            | {"statistic": "tie-accuracy"},
            "takes at most 50,000,000",
        ),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(tg.InputError, match=message):
        tg.correlate(**{"metric_scores": [1, 2, 3, 4], "human_scores": [1, 3, 2, 4]} | options)


def test_data_frames_must_have_the_same_systems_and_items():
    human, metric = (pandas.DataFrame(own) for own in matrices())
    assert tg.correlate(metric, human) == tg.correlate(metric.to_numpy(), human.to_numpy())
    with pytest.raises(tg.InputError, match="different pandas indexes"):
        tg.correlate(metric, human[::-1])
    with pytest.raises(tg.InputError, match="different pandas column labels"):
        tg.correlate(metric, human.iloc[:, ::-1])
    with pytest.raises(tg.InputError, match="first_scores and second_scores have different"):
        tg.compare_metrics(metric[0], metric[1][::-1], human[0].tolist())


@pytest.mark.parametrize("statistic", statistics.STATISTICS)
def test_the_caller_s_arrays_are_only_read(statistic):
    human, metric = matrices()
    expected = tg.correlate(metric.copy(), human.copy(), statistic)
    human.flags.writeable = metric.flags.writeable = False
    assert tg.correlate(metric, human, statistic) == expected


def test_every_column_may_be_a_generator():
    columns = [1, 2, 3, 4], [2, 1, 3, 4], [1, 2, 3, 4]
    expected = tg.compare_metrics(*columns, items=list("aabb"))
    assert tg.compare_metrics(*map(iter, columns), items=iter("aabb")) == expected


@pytest.mark.parametrize(
    "scores",
    [
        [np.array(value) for value in (1.0, 2, 3, np.nan)],
        [1, 2, 10**30, np.nan],
        pandas.Series([1, 2, 3, None], dtype="Int64"),
        pandas.Series(["1", "2", "3", "NA"]),
        np.ma.array([1, 2, 3, 9], mask=[0, 0, 0, 1]),
    ],
    ids=["0-d arrays", "huge", "nullable", "text", "masked"],
)
def test_containers_of_scores(scores):
    found = tg.correlate(scores, [1, 3, 2, 0])
    assert (found.value, found.missing) == (pytest.approx(1 / 3), 1)


def test_means_of_raters_that_are_the_threshold_apart_are_ranked():
    ratings = [[3, 3, 4], [4, 4, 5], [4, 5, 5]]
    assert np.mean(ratings[1]) - np.mean(ratings[0]) < 1
    assert tg.correlate([2, 1, 3], ratings, "accuracy", threshold=1).value == 0.5


def test_a_threshold_that_the_statistic_ignores_brings_a_warning():
    with pytest.warns(tg.ScoreWarning, match="no effect on kendall-b"):
        tg.correlate([1, 2, 3], [1, 3, 2], threshold=25)
