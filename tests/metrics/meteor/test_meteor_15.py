"""Only the last class reads the full paraphrase table, whose index is built once for a machine."""

import gzip
import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import textgauge as tg
from tests.contract import Contract
from tests.results import pair_result, result
from textgauge.metrics.meteor import distribution
from textgauge.text.meteor_normalizer import normalize

RECORDED = json.loads((Path(__file__).parents[2] / "recorded/meteor.json").read_bytes())
SPEC = "meteor:variant=1.5"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A copy of the distribution with a small table, and an empty cache."""
    monkeypatch.setenv("TEXTGAUGE_CACHE", str(tmp_path / "cache"))
    (tmp_path / "meteor/data").mkdir(parents=True)
    shutil.copy(distribution.find_jar(None), tmp_path / "meteor")
    table = gzip.compress(RECORDED["generated"]["table"].encode())
    (tmp_path / "meteor" / distribution.PARAPHRASES).write_bytes(table)
    return tmp_path / "meteor"


@pytest.fixture
def metric(folder):
    return tg.Meteor(variant="1.5", data=folder)


def assert_as_recorded(name, metric):
    hypotheses, references, scores = zip(*RECORDED[name]["segments"], strict=True)
    found = result(metric, hypotheses, references)
    assert found.segments == pytest.approx(scores, abs=1e-9)
    assert found.score == pytest.approx(RECORDED[name]["score"], abs=1e-9)


class TestContract(Contract):
    @pytest.fixture
    def metric(self, metric):
        return metric


def test_the_normalizer_equals_the_jars():
    prefixes = distribution.word_lists(distribution.find_jar(None), "").prefixes
    for text, expected in RECORDED["normalized"].items():
        assert normalize(text, prefixes) == expected.split(), text


def test_generated_text_equals_the_jar(metric):
    assert_as_recorded("generated", metric)


def test_the_index_is_built_once_and_again_if_damaged(metric, monkeypatch):
    metric.fetch()
    [index] = distribution.cache_folder().iterdir()
    whole = index.read_bytes()
    for damaged in (whole[:-8], b"", b"nonsense"):
        distribution._open_index.cache_clear()
        index.write_bytes(damaged)
        metric.fetch()
        assert index.read_bytes() == whole
    distribution._open_index.cache_clear()
    monkeypatch.delattr(distribution, "_read_phrases")
    assert_as_recorded("generated", metric)


def test_processes_may_index_at_once(folder, metric):
    code = f"import textgauge as tg; tg.Meteor(variant='1.5', data={str(folder)!r}).fetch()"
    processes = [subprocess.Popen([sys.executable, "-c", code]) for _ in range(2)]
    assert [process.wait() for process in processes] == [0, 0]
    assert len(list(distribution.cache_folder().iterdir())) == 1
    assert_as_recorded("generated", metric)


def test_the_signature_holds_the_tables_content_and_no_path(folder, metric):
    before = pair_result("many", "a lot of", metric)
    (folder / distribution.PARAPHRASES).write_bytes(gzip.compress(b"1\nx\ny\n"))
    after = pair_result("many", "a lot of", metric)
    assert [found.details["matches"]["paraphrase"] for found in (before, after)] == [1, 0]
    assert before.signature != after.signature
    assert str(folder) not in after.signature
    assert b"meteor-1.5.jar" not in pickle.dumps(after.metric)


@pytest.mark.parametrize(
    "content",
    [b"not gzip", *map(gzip.compress, (b"1\na\n", b"a\nb\nc\n", b"1\n\nb\n", b"1\n\xff\nb\n"))],
    ids=range(5),
)
def test_a_bad_table_is_refused_and_leaves_no_index(folder, metric, content):
    (folder / distribution.PARAPHRASES).write_bytes(content)
    with pytest.raises(tg.InputError, match=r"paraphrase-en\.gz as a Meteor paraphrase table"):
        metric.fetch()
    assert not list(distribution.cache_folder().iterdir())


def test_missing_data_names_the_fix(folder, metric, monkeypatch):
    with pytest.raises(tg.InputError, match=r"has no meteor-1\.5\.jar"):
        tg.evaluate(["a"], ["a"], [tg.Meteor(variant="1.5", data=folder / "data")])
    with pytest.raises(tg.InputError, match="is for English"):
        tg.evaluate(["a"], ["a"], SPEC, lang="de")
    monkeypatch.setenv("TEXTGAUGE_CACHE", str(folder / distribution.JAR / "cache"))
    with pytest.raises(tg.InputError, match="TEXTGAUGE_CACHE"):
        metric.fetch()
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(ImportError, match="pip install pycocoevalcap"):
        tg.evaluate(["a"], ["a"], SPEC)


def test_the_explanation_shows_a_paraphrase(metric):
    shown = tg.explain("many dogs", "a lot of dogs", metric).to_dict()
    assert shown["texts"][1]["marks"] == ["paraphrase"] * 3 + ["match"]
    # "a" and "of" are function words.
    assert shown["facts"]["recall"] == pytest.approx((0.6 * 1.25 + 0.75) / 2)


@pytest.mark.slow
class TestWithTheFullTable:
    def test_the_examples_equal_the_jar(self):
        assert_as_recorded("examples", SPEC)

    def test_the_ferry_names_its_variant(self):
        reference = "the ferry departs from the harbour every morning"
        found = pair_result("the ferry leaves the harbour early each morning", reference, SPEC)
        assert found.score == pytest.approx(0.409924, abs=1e-6)
        assert "variant:1.5" in found.signature

    @pytest.mark.parametrize("gap", [" ", "\n"])
    def test_a_set_pools_its_counts(self, gap):
        hypotheses = [
            f"a brown dog{gap}jumps over a wooden fence",
            "two children build a sandcastle on the beach",
            "a red tram waits at an empty stop",
        ]
        references = [
            ["a brown dog jumps over a wooden fence", "a dog leaps across a garden fence"],
            ["two children build a sandcastle near the sea", "kids play with sand on the beach"],
            ["a red tram stands at an empty stop", "an old tram waits on a quiet street"],
        ]
        found = result(SPEC, hypotheses, references)
        assert found.score == pytest.approx(0.477113, abs=1e-6)
        assert found.segments.mean() == pytest.approx(0.598525, abs=1e-6)
