import pickle
import random
import re
from pathlib import Path

import numpy as np
import pytest

import textgauge as tg
from tests.texts import HYPOTHESES, REFERENCES

EXAMPLES = Path(__file__).parents[2] / "examples"
SYSTEM_SECTIONS = ["scores", "distributions", "length", "words", "segments", "signatures"]


@pytest.fixture
def page_of(tmp_path):
    def write(result, **options):
        tg.write_html(result, tmp_path / "page.html", **options)
        return (tmp_path / "page.html").read_text(encoding="utf-8")

    return write


def sections(page):
    return re.findall(r'<section id="(.*?)"', page)


def test_a_report_s_page_has_its_scores_intervals_and_signature(page_of):
    page = page_of(tg.evaluate(HYPOTHESES, REFERENCES, "bleu"), title="Run <7>")
    result = tg.confidence(HYPOTHESES, REFERENCES, "bleu")["bleu"]
    assert sections(page) == SYSTEM_SECTIONS == re.findall(r'<a href="#(.*?)"', page)
    assert f">{100 * result.score:.2f}<" in page
    assert "[{:.2f}, {:.2f}]".format(*(100 * bound for bound in result.interval)) in page
    assert result.signature in page.replace("<wbr>", "")
    assert page.count("Run &lt;7&gt;") == 2


def test_better_follows_the_metric_s_direction(page_of):
    references = [f"w{n} went to the market today" for n in range(30)]
    systems = {"poor": ["went to a shop"] * 30, "exact": references}
    page = page_of(tg.compare(systems, references, "ter"))
    assert re.search(r'class="change better">-[\d.]+ better<', page)
    assert re.findall(r'class="score best">(.*?)<', page) == ["0.00"]


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda: tg.evaluate(["a"], ["b"], "bleu"), "scores distributions words segments"),
        (lambda: tg.evaluate(["", ""], ["?", "!"], "bleu"), "scores distributions segments"),
        (lambda: tg.evaluate(HYPOTHESES, None, "distinct1"), "scores"),
        (
            lambda: pickle.loads(pickle.dumps(tg.evaluate(HYPOTHESES, REFERENCES, "bleu"))),
            "scores distributions",
        ),
        (
            lambda: tg.evaluate(
                [["a b", "c"], [], ["d"], []],
                [["a b"], [], [], ["e", "f", "g"]],
                ["rouge1", "distinct1"],
                missing="skip",
                groups="x y y z".split(),
            ),
            "scores distributions length groups words segments",
        ),
    ],
)
def test_a_page_has_the_sections_that_its_input_allows(page_of, make, expected):
    assert sections(page_of(make())) == [*expected.split(), "signatures"]


def test_what_is_no_result_is_refused_and_the_old_file_kept(tmp_path):
    path = tmp_path / "page.html"
    path.write_text("kept")
    bleu, chrf = (tg.evaluate(["a"], ["a"], spec) for spec in ("bleu", "chrf"))
    for result, message in ((bleu.to_dict(), "not dict"), ({"a": bleu, "b": chrf}, "same metrics")):
        with pytest.raises(tg.InputError, match=message):
            tg.write_html(result, path)
    assert path.read_text() == "kept"


@pytest.mark.parametrize("command", ["score", "compare"])
def test_the_command_writes_the_page(textgauge, command):
    files = EXAMPLES / "baseline.txt", EXAMPLES / "tuned.txt", "-r", EXAMPLES / "reference.txt"
    status, output, _ = textgauge(command, *files, "-m", "chrf", "--html", "page.html")
    page = Path("page.html").read_text(encoding="utf-8")
    assert (status, "tuned" in output) == (0, True)
    assert set(sections(page)) == {*SYSTEM_SECTIONS, *["significance"] * (command == "compare")}
    assert page.count("<tbody data-number") == 12


@pytest.mark.slow
def test_100_000_segments_stay_under_10_mb_by_a_stated_selection(page_of):
    chance = random.Random(0)
    words = [f"word{n}" for n in range(2000)]
    references = [chance.choices(words, k=chance.randint(10, 30)) for _ in range(100_000)]
    systems = {
        name: [" ".join(own[::step]) for own in references] for name, step in (("a", 2), ("b", 3))
    }
    systems["a"][77_776] = " ".join(references[77_776])
    groups = [f"document {n // 20}" for n in range(100_000)]
    reports = tg.evaluate_systems(systems, map(" ".join, references), "rouge1", groups=groups)
    page = page_of(reports)
    assert len(page.encode()) < 10_000_000
    numbers = re.findall(r'data-number="(\d+)"', page)
    assert f"holds {len(numbers):,} of the 100,000 segments" in page
    assert "the 100 largest of 5,000 groups" in page
    assert numbers[0] == "77777"


@pytest.mark.slow
def test_long_texts_that_escaping_swells_stay_under_10_mb(page_of):
    references = ["a " * 1000] * 600
    page = page_of(tg.evaluate(['a "&" ' * 600] * 600, references, "rouge1"))
    assert len(page.encode()) < 10_000_000
    assert re.search(r"holds \d+ of the 600 segments", page)
    assert "[600 more characters]" in page


def rated(count, metrics=2, aspects=2, **labels):
    chance = np.random.default_rng(0)
    quality = chance.normal(size=count)
    return tg.Ratings(
        human={f"aspect {n}": quality + chance.normal(size=count) for n in range(aspects)},
        scores={f"tool {n}": quality + chance.normal(0, n + 1, count) for n in range(metrics)},
        **labels,
    )


def test_an_agreement_s_page_has_its_table_and_its_curves(page_of):
    references = ["a " * (n // 5 + 1) for n in range(200)]
    labels = {"items": np.arange(200) // 5, "systems": np.arange(200) % 5}
    ratings = rated(200, hypotheses=references, references=references, **labels)
    agreement = tg.meta_evaluate(ratings, top_k=True, by_length=True, test="permutation")
    page = page_of(agreement)
    expected = {"correlations", "significance", "scatter", "top-k", "length"}
    assert set(sections(page)) == expected
    best = [f"{correlation.value:.4f}" for correlation in agreement["tool 0"].values()]
    assert re.findall(r'class="score best">(.*?)<', page) == best
    assert page.count("<img") == len(tg.plots(agreement)) == 2 + 4 + 2 + 2


def test_the_correlate_command_writes_the_page(textgauge):
    rows = (f"{'a b c d e'[: 2 * n + 1]},a b c d e,{n}" for n in range(5))
    Path("rated.csv").write_text("\n".join(["hypothesis,reference,quality", *rows]))
    words = "correlate", "rated.csv", "--human", "quality", "-m", "rouge1", "--html", "page.html"
    assert textgauge(*words)[0] == 0
    page = Path("page.html").read_text(encoding="utf-8")
    assert {"correlations", "scatter", "signatures"} <= set(sections(page))
    assert ">1.0000<" in page


def test_ranked_pairs_have_a_page(page_of):
    pairs = tg.Ratings.of_pairs(["a b c", "d e f"], ["a x y", "d z"], ["a b c", "d e f"])
    assert ">1.0000<" in page_of(tg.meta_evaluate(pairs, "rouge1"))


def test_reports_with_unlike_settings_are_warned_of(page_of):
    first, second = (tg.evaluate(HYPOTHESES, REFERENCES, tg.BLEU(max_order=n)) for n in (1, 2))
    assert "bleu does not have the same settings" in page_of({"a": first, "b": second})
    assert "same settings" not in page_of({"a": first, "b": first})
