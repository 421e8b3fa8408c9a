import argparse
import importlib

import pytest

from textgauge import InputError
from textgauge.cli.common import refuse_stray_values


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a", "b", "r1", "r2"):
        (tmp_path / name).touch()

    def checked(line):
        command, *words = line.split()
        parser = argparse.ArgumentParser()
        importlib.import_module(f"textgauge.cli.{command}").add_arguments(parser)
        arguments = parser.parse_intermixed_args(words)
        refuse_stray_values(words, arguments)
        return arguments

    return checked


@pytest.mark.parametrize(
    ("line", "fix"),
    [
        ("score a -r r1 r2", "-r r1 -r r2"),
        ("compare a b --reference r1 r2 -m bleu", "--reference r1 --reference r2"),
        ("score -m bleu chrf a -r r1", "-m bleu -m chrf"),
        ("score a --hypothesis-column 甲 乙", "--hypothesis-column 甲 --hypothesis-column 乙"),
        ("correlate a --human fluency adequacy", "--human fluency --human adequacy"),
    ],
)
def test_a_second_value_of_a_flag_is_not_taken_for_a_system(check, line, fix):
    with pytest.raises(InputError, match=f"Repeat the flag: {fix}"):
        check(line)


@pytest.mark.parametrize(
    "line", ["score -r r1 a b", "score a -m bleu b -r r1", "compare -r r1 -r r2 -m bleu a b"]
)
def test_systems_may_follow_flags(check, line):
    assert check(line).hypotheses == ["a", "b"]


@pytest.mark.parametrize(
    ("flag", "suffix", "content"),
    [
        ("--html", ".txt", "The ferry leaves.\n"),
        ("--segments", ".txt", "The ferry leaves.\n"),
        ("--segments", ".csv", "system,id,hypothesis\na,1,b\n"),
        ("--segments", ".jsonl", '{"system": "a", "output": "b"}\n'),
    ],
)
def test_a_system_after_an_output_flag_is_not_overwritten(
    textgauge, tmp_path, flag, suffix, content
):
    first, second = (tmp_path / f"{name}{suffix}" for name in ("first", "second"))
    for path in (first, second):
        path.write_text(content)
    words = "score", flag, first, second, "-r", second
    status, _, error = textgauge(*map(str, words))
    assert (status, first.read_text()) == (2, content)
    assert f"{first} would be overwritten" in error


@pytest.mark.parametrize(
    ("flag", "suffix"), [("--html", ".txt"), *(("--segments", s) for s in (".csv", ".json", ".gz"))]
)
def test_earlier_results_are_replaced(textgauge, tmp_path, flag, suffix):
    table, output = (tmp_path / f"{name}{suffix}" for name in ("pred", "results"))
    table.write_text('[{"hyp": "a", "ref": "a"}]' if suffix == ".json" else "hyp,ref\na,a\n")
    for _ in range(2):
        assert textgauge("score", str(table), flag, str(output), "-m", "chrf")[0] == 0


def test_ratings_may_have_an_encoding_and_format_of_their_own(textgauge, tmp_path):
    outputs, ratings = tmp_path / "outputs.csv", tmp_path / "ratings.txt"
    outputs.write_text("hyp,ref\n甲乙丙,甲乙丙\n甲乙,甲乙丙\n丁,甲乙丙\n", "utf-8")
    ratings.write_text("评分\n3\n2\n1\n", "gbk")
    status, output, _ = textgauge(
        "correlate", str(outputs), f"--ratings={ratings}", "--human=评分", "-mchrf",
        f"--encoding={ratings}=gbk", f"--input-format={ratings}=csv",
    )  # fmt: skip
    assert status == 0
    assert "1.0000" in output
