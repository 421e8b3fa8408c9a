import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas
import pytest
import sacrebleu
from scipy import stats

import textgauge as tg
from tests import shared
from textgauge.metrics.base import mean_over_segments
from textgauge.metrics.options import option

EXAMPLE = Path(__file__).parents[2] / "examples/rated.jsonl"
ROWS = [json.loads(line) for line in EXAMPLE.read_text().splitlines()]
HYPOTHESES, REFERENCES, SYSTEMS = (
    np.array([row[key] for row in ROWS]) for key in ("hypothesis", "reference", "system")
)
ADEQUACY = np.array([row["rating"]["adequacy"] for row in ROWS])
EACH_SYSTEM = [name == SYSTEMS for name in dict.fromkeys(SYSTEMS)]


@pytest.fixture
def ratings():
    return tg.read_ratings(EXAMPLE, "adequacy")


def segments(name):
    oracle = {"chrf": sacrebleu.sentence_chrf, "ter": sacrebleu.sentence_ter}[name]
    return np.array([oracle(row["hypothesis"], [row["reference"]]).score / 100 for row in ROWS])


def test_a_lower_is_better_metric_is_negated(ratings):
    found = tg.meta_evaluate(ratings, ["chrf", "ter"], "pearson")
    for name, sign in (("chrf", 1), ("ter", -1)):
        expected = sign * stats.pearsonr(segments(name), ADEQUACY)[0]
        assert found[name]["adequacy"].value == pytest.approx(expected)
    assert found.negated == ["ter"]
    assert found.points["ter", "adequacy"].scores == pytest.approx(segments("ter"))


def test_a_system_s_point_is_its_corpus_score(ratings):
    metrics = {"bleu": "bleu", "distinct1": "distinct1:tokenizer=none"}
    found = tg.meta_evaluate(ratings, metrics, "pearson", "system", confidence=True)
    bleu = [
        sacrebleu.corpus_bleu([*HYPOTHESES[rows]], [[*REFERENCES[rows]]]).score
        for rows in EACH_SYSTEM
    ]
    words = [" ".join(HYPOTHESES[rows]).split() for rows in EACH_SYSTEM]
    distinct = [len(set(own)) / len(own) for own in words]
    human = [ADEQUACY[rows].mean() for rows in EACH_SYSTEM]
    assert found["bleu"]["adequacy"].value == pytest.approx(stats.pearsonr(bleu, human)[0])
    assert found["distinct1"]["adequacy"].value == pytest.approx(stats.pearsonr(distinct, human)[0])
    low, high = found["bleu"]["adequacy"].interval
    assert low < stats.pearsonr(bleu, human)[0] < high
    assert found["distinct1"]["adequacy"].interval is None
    assert found.points["bleu", "adequacy"].labels == ["baseline", "tuned", "literal", "tiny"]


def test_a_table_is_fitted_on_each_input_once(ratings):
    rows = EACH_SYSTEM[0]
    alone = tg.evaluate(HYPOTHESES[rows], REFERENCES[rows], "cider")["cider"].segments
    assert tg.meta_evaluate(ratings, "cider").points["cider", "adequacy"].scores[rows] == (
        pytest.approx(alone)
    )


def test_a_table_is_fitted_on_all_the_references_that_share_an_id():
    hypotheses, references = HYPOTHESES[EACH_SYSTEM[0]], REFERENCES[EACH_SYSTEM[0]]
    rated = tg.Ratings(hypotheses, references, range(12), items=np.arange(12) // 4)
    whole = tg.evaluate(hypotheses, references, "cider")["cider"].segments
    assert tg.meta_evaluate(rated, "cider").points["cider", "human"].scores == pytest.approx(whole)


def test_equal_scores_are_tied_however_they_were_rounded():
    def overlapping(matches, length):
        return " ".join([*"abcdefgh"[:matches], *"x" * (length - matches)])

    counts = [(matches, length) for length in range(1, 17) for matches in range(min(length, 8) + 1)]
    texts = [overlapping(*own) for own in counts], ["a b c d e f g h"] * len(counts)
    exact = [2 * matches / (length + 8) for matches, length in counts]
    assert len(set(tg.evaluate(*texts, "rouge1")["rouge1"].segments)) > len(set(exact))
    found = tg.meta_evaluate(tg.Ratings(*texts, exact), "rouge1")
    assert found["rouge1"]["human"].value == pytest.approx(1)


def test_another_output_of_a_metric():
    rated = tg.Ratings(["a", "a b", "a b c x x x"], ["a b c d"] * 3, [1, 2, 3])
    found = tg.meta_evaluate(rated, ["rouge1@recall", "rouge1@precision", tg.BLEU()])
    assert found.points["rouge1@recall", "human"].scores.tolist() == [0.25, 0.5, 0.75]
    assert found.points["rouge1@precision", "human"].scores.tolist() == [1, 1, 0.5]
    assert str(found).count("rouge1|") == 1


def test_metrics_keep_their_order_and_labels(ratings):
    assert tg.meta_evaluate(ratings, [tg.TER(), "bleu"]).metrics == ["ter", "bleu"]
    assert tg.meta_evaluate(ratings, np.array(["ter", "bleu"])).metrics == ["ter", "bleu"]
    named, plain = (tg.meta_evaluate(ratings, m) for m in ({"R": "rouge1@recall"}, "rouge1@recall"))
    assert named["R"] == plain["rouge1@recall"]


def test_a_threshold_is_noted_only_if_a_statistic_reads_it(ratings):
    used, unused = (tg.meta_evaluate(ratings, "chrf", s, threshold=2) for s in ("accuracy", None))
    assert used.notes == ["A pair is ranked if its ratings are at least 2 apart."]
    assert used.warnings == unused.notes == []
    assert "no effect on kendall-b" in unused.warnings[0]


def test_an_unrated_aspect_costs_no_other_its_top_k_curve():
    human = {"unrated": [None] * 4, "rated": [1, 2, 3, 4]}
    rated = tg.Ratings(human=human, scores={"m": [1, 2, 4, 3]}, systems=list("abcd"))
    assert [own.aspect for own in tg.meta_evaluate(rated, top_k=None).breakdowns] == ["rated"]


def test_the_breakdowns(ratings):
    groups = {"t": "t*", "rest": ["baseline", "literal"]}
    found = tg.meta_evaluate(ratings, "chrf", top_k=True, by_length=True, system_groups=groups)
    top, length, group = found.breakdowns
    scores = segments("chrf")

    def among(*parts):
        return pytest.approx([stats.kendalltau(scores[rows], ADEQUACY[rows])[0] for rows in parts])

    best_first = ["tuned", "baseline", "literal", "tiny"]
    assert top.labels == ["2", "3", "4"]
    assert top.values["chrf"] == among(*(np.isin(SYSTEMS, best_first[:k]) for k in (2, 3, 4)))
    words = np.array([len(text.split()) for text in REFERENCES])
    assert (length.labels, sum(length.sizes)) == (["8–9", "10–11"], 48)
    assert length.values["chrf"] == among(words < 10, words >= 10)
    inside = np.isin(SYSTEMS, ["tuned", "tiny"])
    assert group.values["chrf"] == among(inside, ~inside)


def test_the_length_of_chinese_is_in_characters():
    references = ["我们去", "今天天气很好啊"] * 4
    rated = tg.Ratings([r[:n] for n, r in enumerate(references)], references, range(8))
    assert tg.meta_evaluate(rated, "chrf", by_length=True).breakdowns[0].labels == ["3", "7"]


@dataclass(frozen=True, kw_only=True)
class Occurrences(tg.Metric):
    prompt: str = option("a", "What to count")

    def statistics(self, batch):
        texts = [batch.pool.texts[index] for index in batch.hypotheses]
        return np.array([[text.count(self.prompt), 1.0] for text in texts])

    def reduce(self, totals):
        return mean_over_segments(totals)


def test_across_prompts(ratings):
    found = tg.meta_evaluate(ratings, [Occurrences(), "bleu"], "pearson", prompts=["e", "z", "o"])
    a, e, o = (np.char.count(HYPOTHESES, letter) for letter in "aeo")
    given, *each, mean = (stats.pearsonr(own, ADEQUACY)[0] for own in (a, e, o, e + o))
    [breakdown] = found.breakdowns
    expected = [given, each[0], np.nan, each[1], mean]
    assert breakdown.values == {"occurrences": pytest.approx(expected, nan_ok=True)}
    assert breakdown.notes[0].startswith(f"{sum(value > given for value in each)} of 3 prompts")
    assert "prompt z: pearson is undefined" in found.warnings[0]


def test_an_undefined_cell_is_explained_beside_the_others():
    scores = {"flat": [1, 1, 1, 1], "loss": [4, 3, 2, 1]}
    rated = tg.Ratings(human={"a": [1, 2, 3, 4], "b": [1, None, 3, 2]}, scores=scores)
    with pytest.warns(tg.ScoreWarning, match="flat with a; flat with b: .* same metric score"):
        found = tg.meta_evaluate(rated, lower_is_better="loss")
    assert [own.value for own in found["loss"].values()] == pytest.approx([1, 1 / 3])
    assert "nan" not in str(found)
    with pytest.raises(tg.InputError, match="same metric score"):
        tg.meta_evaluate(tg.Ratings(human=[1, 2, 3], scores={"flat": [0, 0, 0]}))


def test_every_two_metrics_are_tested(ratings):
    found = tg.meta_evaluate(ratings, ["bleu", "chrf", "ter"], "pearson", test="williams")
    pairs = [(test.first, test.second) for test in found.tests]
    assert pairs == [("bleu", "chrf"), ("bleu", "ter"), ("chrf", "ter")]
    alone = tg.compare_metrics(
        segments("chrf"), -segments("ter"), ADEQUACY, "pearson", test="williams"
    )
    assert found.tests[2].p_value == pytest.approx(alone.p_value)
    least = min(found.tests, key=lambda test: test.p_value)
    assert least.p_adjusted == pytest.approx(min(3 * least.p_value, 1))


def test_raters_are_averaged_or_are_a_row_each():
    rated = tg.Ratings(human=[[1, 2], [2, None, 4], 3, []], scores={"m": [1, 3, 5, 7]})
    mean, each = (tg.meta_evaluate(rated, raters=r)["m"]["human"] for r in ("mean", "each"))
    assert mean.value == pytest.approx(stats.kendalltau([1, 3, 5], [1.5, 3, 3])[0])
    assert each.value == pytest.approx(stats.kendalltau([1, 1, 3, 3, 5], [1, 2, 2, 4, 3])[0])
    assert (each.points, each.missing) == (5, 1)


def test_ratings_keep_their_numbers_when_the_caller_s_array_changes():
    column = np.array([1.0, 2, 3])
    rated = tg.Ratings(human=column, scores={"m": column})
    column[:] = 0
    assert rated.human["human"].tolist() == rated.scores["m"].tolist() == [1, 2, 3]


def test_ranked_pairs():
    pairs = tg.Ratings.of_pairs(["a b", "c x", "e"], ["a x", "c d", "x"], ["a b", "c d", "e"])
    assert tg.meta_evaluate(pairs, "rouge1")["rouge1"]["preference"].value == pytest.approx(1 / 3)
    with pytest.raises(tg.InputError, match="ranked pairs"):
        tg.meta_evaluate(pairs, "rouge1", "pearson")


def test_columns_that_do_not_line_up_are_refused_whatever_their_names():
    numbers, texts = pandas.Series([1, 2, 3]), pandas.Series(["a", "b", "c"])
    with pytest.raises(tg.InputError, match=r"scores\['f'\] has 2 rows and human\['f'\] has 3"):
        tg.Ratings(human={"f": numbers}, scores={"f": [1, 2]})
    for make in (
        lambda: tg.Ratings(human={"f": numbers}, scores={"f": numbers[::-1]}),
        lambda: tg.Ratings(list(texts), texts[::-1], numbers),
        lambda: tg.Ratings.of_pairs(texts, texts[::-1], list(texts)),
    ):
        with pytest.raises(tg.InputError, match="different pandas indexes"):
            make()


def test_rows_that_share_an_id_or_their_texts_are_one_input():
    rated = tg.Ratings(list("vwxyz"), list("abbcd"), range(5), items=[1, 1, 2, 3, 4])
    assert rated.inputs.tolist() == [0, 0, 0, 1, 2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metrics": ["bleu", tg.BLEU(max_order=2)]}, "filed under 'bleu'"),
        ({"metrics": {"all": "rouge"}}, "is several"),
        ({"metrics": "distinct1"}, "no segment scores"),
        ({"metrics": "bleu", "test": "permutation"}, "at least 2 metrics"),
        ({"metrics": "rouge1@recal"}, "Did you mean 'recall'"),
        ({"prompts": ["In short"]}, "takes a prompt"),
        ({"system_groups": {"x": "tund"}}, "Did you mean 'tuned'"),
        ({"raters": "each", "by": "item"}, "over all rows"),
        ({"lower_is_better": "loss"}, "Unknown score column"),
    ],
)
def test_bad_requests(ratings, options, message):
    with pytest.raises(tg.InputError, match=message):
        tg.meta_evaluate(ratings, **options)


@pytest.mark.shared
@pytest.mark.slow
class TestPublished:
    @staticmethod
    def values(name, human, metrics, statistic=None, by=None, **reading):
        rated = tg.read_ratings(next((shared.DATA / name).glob("data.jsonl*")), human, **reading)
        return [row["value"] for row in tg.meta_evaluate(rated, metrics, statistic, by).rows()]

    def test_chrf_on_wmt19_ranked_pairs(self):
        assert self.values("wmt19-kk-en-darr", (), "chrf") == pytest.approx([0.322985], abs=5e-7)

    def test_rouge_accuracy_on_rank19(self):
        columns = {"reference": "source"}
        found = self.values("rank19", "fact", "rouge:stem=true", "accuracy", columns=columns)
        assert found == pytest.approx([0.568365, 0.630027, 0.587131], abs=5e-7)

    def test_rouge_on_realsumm(self):
        specs = [f"rouge{kind}:stem=true@recall" for kind in "12"]
        found = self.values("realsumm", "human", specs, ["spearman", "kendall-b"], "item")
        assert found == pytest.approx([0.497526, 0.4233, 0.407974, 0.353119], abs=1e-3)

    def test_perl_rouge_on_realsumm(self):
        # The published figures come out when ROUGE-1.5.5's list of irregular forms is empty, as
        # its usual installation leaves it.
        rows = shared.records("realsumm")

        def lines(text):
            return text.lower().replace(" . ", " .\n")

        rated = tg.Ratings(
            [lines(row["hypothesis"]) for row in rows],
            [lines(row["references"][0]) for row in rows],
            [row["human"]["litepyramid_recall"] for row in rows],
            items=[row["id"] for row in rows],
        )
        options = "variant=perl,stem=true,stemmer=perl-porter"
        specs = [f"rouge{kind}:{options}@recall" for kind in ("1", "2", "Lsum")]
        found = tg.meta_evaluate(rated, specs, ["spearman", "kendall-b"], "item").rows()
        ones, twos, longest = (found[kind::3] for kind in range(3))
        published = [0.497526, 0.407974, 0.4233, 0.353119]
        assert [row["value"] for row in ones + twos] == pytest.approx(published, abs=5e-7)
        assert [row["value"] for row in longest] == pytest.approx([0.488254, 0.402523], abs=2e-4)

    def test_cider_on_flickr8k(self):
        rated = tg.read_ratings(shared.DATA / "flickr8k-expert/data.jsonl.gz", "ratings")
        found = tg.meta_evaluate(rated, "cider", "kendall-c", raters="each")["cider"]["ratings"]
        assert (found.value, found.points) == (pytest.approx(0.439, abs=5e-4), 16_992)

    def test_score_columns_on_topical_chat(self):
        names, scores = ["pearson", "spearman", "kendall-b"], "unieval_naturalness"
        found = self.values("topical-chat", "human.naturalness", None, names, scores=scores)
        assert found == pytest.approx([0.443666, 0.513986, 0.373973], abs=1e-6)

    def test_a_separate_ratings_file_on_ted(self):
        folder = shared.DATA / "ted21-en-de-mqm"
        systems = sorted((folder / "systems").glob("*.txt"))
        files = {"ratings": folder / "human.jsonl", "references": folder / "ref-A.txt"}
        found = tg.meta_evaluate(tg.read_ratings(systems, "mqm", **files), "chrf", by="system")
        points = found.points["chrf", "mqm"]
        means = dict(zip(points.labels, -points.ratings, strict=True))
        published = {"Facebook-AI": 1.06, "Online-W": 1.12, "eTranslation": 1.96, "Nemo": 2.14}
        assert {name: means[name] for name in published} == pytest.approx(published, abs=0.01)


def test_a_breakdown_counts_only_the_rows_that_have_a_score():
    texts = [["", *side[1:]] for side in (HYPOTHESES, REFERENCES)]
    rated = tg.Ratings(*texts, ADEQUACY, systems=SYSTEMS)
    top, *_ = tg.meta_evaluate(rated, "chrf", top_k=True).breakdowns
    assert top.sizes[-1] == len(ROWS) - 1
