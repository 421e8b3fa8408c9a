import itertools
import json
import random

import numpy as np
import pytest
from sklearn.svm import SVR

import textgauge as tg
from textgauge.analysis import learners

FEATURES = ["rouge1@recall", "rouge1@precision", "length-ratio"]


def outputs(inputs=20, seed=0):
    """Four outputs an input, and each one's recall and precision of the reference's words."""
    generator, rows = random.Random(seed), []
    for item in range(inputs):
        words = [f"w{item}x{n}" for n in range(10)]
        for _ in range(4):
            kept, added = generator.randint(1, 10), generator.randint(0, 8)
            hypothesis = " ".join(words[:kept] + ["filler"] * added)
            rows.append((hypothesis, " ".join(words), item, kept / 10, kept / (kept + added)))
    return [np.array(column) for column in zip(*rows, strict=True)]


def rated(inputs=20, seed=0, noise=0.02):
    hypotheses, references, items, recall, precision = outputs(inputs, seed)
    human = 3 * recall - 2 * precision + np.random.default_rng(seed).normal(0, noise, len(items))
    return tg.Ratings(hypotheses, references, human, items=items)


@pytest.mark.parametrize(
    "options",
    [{}, {"kernel": "rbf"}, {"method": "voted"}, {"method": "ranking"}],
    ids=["linear", "rbf", "voted", "ranking"],
)
def test_a_saved_metric_finds_what_no_single_feature_does(options, tmp_path):
    fitted = tg.fit(rated(), FEATURES, statistic="pearson", **options)
    assert fitted.best_feature == "rouge1@recall"
    assert fitted.cross_validated.value > 0.93 > fitted.singles["rouge1@recall"].value
    fitted.save(tmp_path / "model.json")
    hypotheses, references, _, recall, precision = outputs(seed=1)
    metrics = {"file": f"learned:model={tmp_path / 'model.json'}", "object": fitted.metric}
    report = tg.evaluate(hypotheses, references, metrics)
    assert np.corrcoef(report["file"].segments, 3 * recall - 2 * precision)[0, 1] > 0.93
    assert report["file"].segments.tolist() == report["object"].segments.tolist()
    assert report["file"].signature == report["object"].signature


def test_the_kernel_model_predicts_as_scikit_learn_does():
    ratings = rated()
    hypotheses, references, _, *columns = outputs()
    points = (np.transpose(columns) - np.mean(columns, axis=1)) / np.std(columns, axis=1)
    human = ratings.human["human"]
    oracle = SVR(gamma=0.5).fit(points, (human - human.mean()) / human.std())
    fitted = tg.fit(ratings, FEATURES[:2], kernel="rbf")
    scores = tg.evaluate(hypotheses, references, fitted.metric)["learned"].segments
    assert scores == pytest.approx(human.mean() + human.std() * oracle.predict(points), abs=1e-3)


def test_a_row_is_predicted_without_its_input_s_ratings():
    hypotheses, references, items, recall, _ = outputs()

    def predictions(human):
        # Every row has an id of its own, so only the texts show which belong together.
        ratings = tg.Ratings(hypotheses, references, human, items=range(len(items)))
        return tg.fit(ratings, FEATURES).predictions

    before, after = predictions(recall), predictions(recall + 50 * (np.arange(len(items)) == 0))
    assert after[items == 0] == pytest.approx(before[items == 0])
    assert not np.allclose(after, before)


def test_the_voters_are_those_of_corrected_aic():
    generator = np.random.default_rng(0)
    points = generator.normal(size=(30, 4))
    points[:, 3] = points[:, 0]
    human = points[:, 0] + 0.3 * points[:, 1] + generator.normal(size=30)

    def criterion(subset):
        design = np.column_stack([points[:, subset], np.ones(30)])
        residuals = human - design @ np.linalg.lstsq(design, human, rcond=None)[0]
        k = len(subset) + 2
        return 30 * np.log(np.mean(residuals**2)) + 2 * k + 2 * k * (k + 1) / (30 - k - 1)

    subsets = [[*own] for size in range(1, 5) for own in itertools.combinations(range(4), size)]
    best = min(map(criterion, subsets))
    expected = [subset for subset in subsets if criterion(subset) <= best + 2]
    assert learners.voters(points, human) == expected
    assert 1 < len(expected) < len(subsets)


@pytest.mark.parametrize("limit", [1000, 4])
def test_training_pairs_stay_within_their_group(limit, monkeypatch):
    monkeypatch.setattr(learners, "MAX_TRAINING_PAIRS", limit)
    human, groups = np.array([1.0, 5, 3, 2, 3, 9]), np.array([0, 1, 0, 1, 0, 1])
    better, worse = learners.ranked_pairs(learners.Training(None, human, groups, 0.0, 0))
    found = set(zip(better.tolist(), worse.tolist(), strict=True))
    every = {(2, 0), (4, 0), (1, 3), (5, 1), (5, 3)}
    assert found == every if limit > 6 else set() < found < every


def test_ranked_pairs_train_a_ranking():
    _, references, *_ = outputs(10)
    better, worse = ([text[:cut] for text in references] for cut in (30, 12))
    fitted = tg.fit(tg.Ratings.of_pairs(better, worse, references))
    about = json.loads(json.dumps(fitted.to_dict()))
    assert (about["method"], about["statistic"], about["inputs"]) == ("ranking", "kendall-like", 10)
    assert about["cross_validated"] == 1


def test_missing_ratings_and_constant_features_are_passed_over():
    hypotheses, references, _, recall, _ = outputs()
    recall[::4] = np.nan
    fitted = tg.fit(
        tg.Ratings(hypotheses, references, recall), ["rouge1@recall", "rouge20"], "voted"
    )
    assert fitted.predictions == pytest.approx(recall, nan_ok=True)
    assert fitted.weights()["rouge20"] == pytest.approx(0)
    assert "being constant: rouge20" in str(fitted)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ratings": rated(3)}, "12 rows of 3 inputs"),
        ({"ratings": tg.Ratings(*outputs()[:2], [3] * 80)}, "same human rating"),
        ({"ratings": tg.Ratings(human={"a": [1], "b": [1]})}, "one aspect"),
        ({"ratings": tg.Ratings(human=range(30))}, "no texts"),
        ({"ratings": ["a"]}, "tg.Ratings"),
        ({"method": "forest"}, "Unknown method"),
        ({"method": "voted", "features": "char-ngrams"}, "at most 14"),
        ({"method": "voted", "kernel": "rbf"}, "for regression, rbf"),
        ({"features": "distinct1"}, "cannot be a feature"),
        ({"features": [tg.BLEU()]}, "as specs"),
        ({"features": tg.BLEU()}, "as specs"),
        ({"folds": 1}, "at least 2"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(tg.InputError, match=message):
        tg.fit(**{"ratings": rated()} | options)


def test_a_model_scores_in_the_language_that_it_was_fitted_in(tmp_path):
    nouns, verbs = "학생 사람 선생님 동생 손님 시민".split(), "왔다 갔다 웃었다 앉았다".split()
    references = [f"{noun}들이 어제 학교에서 {verb}" for noun in nouns for verb in verbs]
    hypotheses = [text[: 4 + row % 9] + "는" for row, text in enumerate(references)]
    human = tg.evaluate(hypotheses, references, "bleu", lang="ko")["bleu"].segments
    fitted = tg.fit(tg.Ratings(hypotheses, references, human), "bleu", "voted", lang="ko-KR")
    fitted.save(tmp_path / "model.json")
    saved = tg.Learned(model=tmp_path / "model.json")
    assert tg.evaluate(hypotheses, references, saved)["learned"].segments == pytest.approx(human)
    other = tg.evaluate(hypotheses, references, saved, lang="en")["learned"]
    assert "tokenizer:13a" in other.details["feature_signatures"][0]


def test_a_model_scores_only_with_the_files_that_it_was_fitted_with(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = tmp_path / "words.txt"
    table.write_text("ferry, boat\n")
    features = ["meteor:synonyms=[wordnet,words.txt]@recall", "rouge1@precision"]
    fitted = tg.fit(rated(), features)
    fitted.save("model.json")
    assert tg.Learned(model="model.json").signature() == fitted.metric.signature()
    table.write_text("tram, streetcar\n")
    with pytest.raises(tg.InputError, match=r"words\.txt, which has other content"):
        tg.Learned(model="model.json")
    table.unlink()
    with pytest.raises(tg.InputError, match=r"words\.txt, which is not there"):
        tg.Learned(model="model.json")


def test_ratings_without_references():
    hypotheses, _, items, recall, _ = outputs()
    with pytest.raises(tg.InputError, match=r"^fit needs references"):
        tg.fit(tg.Ratings(hypotheses, None, recall, items=items))
