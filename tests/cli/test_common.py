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
