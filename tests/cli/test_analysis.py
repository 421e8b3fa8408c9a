import csv
import json
import shutil
from pathlib import Path

import openpyxl
import pytest

import textgauge as tg

EXAMPLES = Path(__file__).parents[2] / "examples"
BASELINE, TUNED, REFERENCE, RATED = (
    EXAMPLES / name for name in ("baseline.txt", "tuned.txt", "reference.txt", "rated.jsonl")
)
COMMANDS = {
    "score": ["score", BASELINE, TUNED, "-r", REFERENCE, "--confidence"],
    "compare": ["compare", BASELINE, TUNED, "-r", REFERENCE],
    "correlate": ["correlate", RATED, "--human", "rating", "--top-k", "--test", "permutation"],
    "fit": ["fit", RATED, "--human", "adequacy"],
}


def lines(path):
    return path.read_text().splitlines()


def as_json(textgauge, *words):
    status, output, _ = textgauge(*words, "--format", "json")
    assert status == 0
    return json.loads(output, parse_constant=pytest.fail)


def test_compare_writes_valid_json_for_two_segments(textgauge):
    # sacreBLEU's --paired-bs crashes on this.
    Path("a").write_text(
        "the ferry leaves the harbour at dawn\nwe planted beans behind the old barn"
    )
    Path("b").write_text("the ferry leaves the harbour at dawn\nwe planted peas behind the barn")
    Path("r").write_text("the ferry leaves the port at dawn\nwe planted peas behind the old barn")
    found = as_json(textgauge, "compare", "a", "b", "-r", "r", "-m", "bleu", "-m", "chrf")
    assert [d["p_value"] for d in found["comparisons"]] == [1, 1]
    assert "only 2 segments" in found["warnings"][0]


def test_compare_and_confidence_equal_python_s(textgauge):
    systems = {"baseline": lines(BASELINE), "tuned": lines(TUNED)}
    options = {"test": "randomization", "seed": 3, "resamples": 500, "level": 0.9}
    flags = [f"--{name}={value}" for name, value in options.items()]
    expected = tg.compare(systems, lines(REFERENCE), **options).to_dict()
    assert as_json(textgauge, *COMMANDS["compare"], *flags) == expected
    report = tg.confidence(lines(TUNED), lines(REFERENCE), "bleu", seed=3)
    found = as_json(textgauge, *COMMANDS["score"], "-m", "bleu", "--seed=3")["systems"]["tuned"]
    assert found["bleu"]["interval"] == pytest.approx(report["bleu"].interval)


def test_documents_from_a_column_or_a_file(textgauge):
    documents = [f"document {line // 3}" for line in range(12)]
    Path("docs.txt").write_text("\n".join(documents))
    with Path("table.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["system", "doc", "hypothesis", "reference"])
        for path in (BASELINE, TUNED):
            writer.writerows(
                zip([path.stem] * 12, documents, lines(path), lines(REFERENCE), strict=True)
            )
    by_column = as_json(textgauge, "compare", "table.csv", "--documents", "doc")
    by_file = as_json(textgauge, *COMMANDS["compare"], "--documents", "docs.txt")
    assert by_column["unit"] == "document"
    assert by_column["comparisons"] == by_file["comparisons"]


def test_systems_with_different_segments_are_not_paired(textgauge):
    Path("t.csv").write_text("id,system,hypothesis,reference\n1,a,x,x\n2,a,y,y\n1,b,x,x\n3,b,z,z")
    status, _, error = textgauge("compare", "t.csv")
    assert (status, "cannot be paired" in error) == (2, True)


def test_correlate_equals_python_s(textgauge):
    flags = "--by=item", "--statistic=tie-accuracy", "--confidence", "--group-by=system", "-mchrf"
    found = as_json(textgauge, "correlate", RATED, "--human", "rating", *flags)
    ratings = tg.read_ratings(RATED, "rating")
    expected = tg.meta_evaluate(ratings, "chrf", "tie-accuracy", "item", confidence=True)
    assert found["correlations"] == expected.rows()
    assert found["breakdowns"][0]["values"]["chrf"] == [None] * 4
    assert "no input has two rated outputs" in found["warnings"][0]


def test_correlate_reads_the_segments_that_score_wrote(textgauge):
    textgauge("score", RATED, "-m", "ter", "--segments", "scores.csv")
    flags = "--ratings", RATED, "--human", "fluency", "--lower-is-better", "ter"
    found = as_json(textgauge, "correlate", "scores.csv", *flags)
    direct = as_json(textgauge, "correlate", RATED, "--human", "fluency", "-m", "ter")
    assert found["correlations"] == direct["correlations"]


def test_correlate_reads_the_chosen_sheet(textgauge):
    book = openpyxl.Workbook()
    for name, sign in (("pilot", 1), ("final", -1)):
        sheet = book.create_sheet(name)
        for row in (["q", "m"], *([rating, sign * rating] for rating in (1, 2, 3))):
            sheet.append(row)
    book.save("r.xlsx")
    found = as_json(textgauge, "correlate", "r.xlsx", "--human=q", "--scores=m", "--sheet=final")
    assert found["correlations"][0]["value"] == pytest.approx(-1)


def test_a_fitted_metric_scores_and_compares(textgauge):
    about = as_json(textgauge, *COMMANDS["fit"], "-m", "chrf", "-m", "js1", "-o", "model.json")
    assert set(about["features"]) == {"chrf", "js1"}
    found = as_json(textgauge, *COMMANDS["compare"], "-m", "learned:model=model.json")
    assert found["comparisons"][0]["better"] == "tuned"


@pytest.mark.parametrize("name", COMMANDS)
def test_the_formats(textgauge, name):
    quick = ["-mbleu", "-mchrf", *["--resamples=40"] * (name != "fit")]
    for style, mark in (("table", "---"), ("markdown", "| "), ("latex", r"\toprule")):
        assert mark in textgauge(*COMMANDS[name], *quick, "-f", style)[1]
    rows = list(csv.reader(textgauge(*COMMANDS[name], *quick, "-f", "csv")[1].splitlines()))
    assert len(rows) > 2
    assert {len(row) for row in rows} == {len(rows[0])}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["score", "compare", "correlate"])
def test_html(textgauge, name):
    assert textgauge(*COMMANDS[name], "-mbleu", "-mter", "--resamples=40", "--html=r.html")[0] == 0
    assert "nrefs:1" in Path("r.html").read_text("utf-8")


@pytest.mark.parametrize("name", COMMANDS)
def test_an_output_never_replaces_an_input(textgauge, name):
    _, original, *rest = COMMANDS[name]
    copy = shutil.copy(original, ".")
    status, _, error = textgauge(name, copy, *rest, "-o" if name == "fit" else "--html", copy)
    assert (status, "is an input" in error) == (2, True)
    assert Path(copy).read_bytes() == original.read_bytes()


def test_a_level_of_correlation_is_sent_to_by(textgauge):
    status, _, message = textgauge("correlate", RATED, "--human", "rating", "--level", "system")
    assert status == 2
    assert "use --by all, --by item or --by system" in message
