import contextlib
import functools
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import textgauge as tg
from textgauge.metrics.options import show_value
from textgauge.metrics.registry import one_metric, resolve_metrics
from textgauge.metrics.specs import parse_spec


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("bleu", ("bleu", {})),
        (" BLEU : Max-Order = 2 ,", ("BLEU", {"max_order": "2"})),
        (
            "bleu:weights=[0.5, 0.5],lowercase=True",
            ("bleu", {"weights": ["0.5", "0.5"], "lowercase": "True"}),
        ),
        (
            'x:prompt="In short,",model=C:\\My Model',
            ("x", {"prompt": "In short,", "model": "C:\\My Model"}),
        ),
        (
            "x:prompt=['a, b]', \"it's\", c d],n=[]",
            ("x", {"prompt": ["a, b]", "it's", "c d"], "n": []}),
        ),
    ],
)
def test_parsing(spec, expected):
    assert parse_spec(spec) == expected


@given(st.lists(st.text("ab ,=[]:|'"), max_size=3).map(tuple) | st.text('ab ,=[]:|"'))
def test_a_value_as_signatures_show_it_parses_back(value):
    parsed = parse_spec(f"x:v={show_value(value)}")[1]["v"]
    assert parsed == (value if isinstance(value, str) else list(value))


@given(
    st.lists(
        st.sampled_from(
            [*"[],=:'\" 1-.", "weights", "max_order", "variant", "nan", "1e999", "none"]
        )
    )
)
def test_any_spec_gives_a_metric_or_an_input_error(pieces):
    with contextlib.suppress(tg.InputError):
        assert one_metric("bleu:" + "".join(pieces)).name == "bleu"


@pytest.mark.parametrize("name", ["bleu2", "BLEU-2"])
def test_bleu_takes_its_order_from_its_name(name):
    assert one_metric(name) == tg.BLEU(max_order=2)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("blue", "Did you mean 'bleu'"),
        ("BLEU,chrF", "-m BLEU -m chrF"),
        ("bertscore:lang=en", "--lang"),
        ("mine.json", "learned:model=mine.json"),
        ("bleu0", "at least 1"),
        ("rogueL", "Did you mean 'rougeL'"),
        ("rougeL:stemm=true", "Did you mean 'stem'"),
        ("bleu:variant=sacreblue", "Did you mean 'sacrebleu'"),
        ("bleu:tokenizer=13", "Did you mean '13a'"),
        ("bleu:max_order=0", "at least 1"),
        ("bleu:max_order=2.5", "an integer"),
        ("bleu:lowercase=maybe", "true or false"),
        ("bleu:lowercase", "name:option=value"),
        ("bleu:max_order=1,max_order=2", "twice"),
        ("chrf:beta=nan", "a number"),
        ("meteor:synonyms=\0", "cannot be"),
        ("ngram-perplexity:model=\ud800", "cannot be"),
    ],
)
def test_a_bad_spec_names_the_fix(spec, message):
    with pytest.raises(tg.InputError, match=message):
        resolve_metrics(spec)


def test_results_are_filed_as_typed():
    metrics = resolve_metrics(["BLEU", "Rouge:stem=true", tg.ChrF(word_order=2)])
    assert list(metrics) == [
        "BLEU",
        "rouge1:stem=true",
        "rouge2:stem=true",
        "rougeL:stem=true",
        "chrf++",
    ]
    with pytest.raises(tg.InputError, match="filed under 'bleu'"):
        resolve_metrics([tg.BLEU(), tg.BLEU(max_order=2)])


def test_options_given_beside_a_variant_win():
    metric = tg.BLEU(variant="nltk", smoothing="exp")
    assert (metric.smoothing, metric.tokenizer, metric.nfc) == ("exp", "none", False)


def test_another_package_registers_a_metric(tmp_path, monkeypatch, pytestconfig):
    page = (pytestconfig.rootpath / "docs/architecture.md").read_text(encoding="utf-8")
    (tmp_path / "lengths.py").write_text(page.split("```python\n")[1].split("```")[0])
    record = tmp_path / "lengths-1.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: lengths\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[textgauge.metrics]\nlengthgap = lengths:LengthGap\n")
    monkeypatch.syspath_prepend(tmp_path)
    result = tg.evaluate(["a b c", "d"], ["a", "d e"], "LengthGap:lowercase=true")[
        "LengthGap:lowercase=true"
    ]
    assert (result.score, result.segments.tolist()) == (1.5, [2, 1])
    assert type(result.metric) is sys.modules["lengths"].LengthGap


def test_functions_that_share_a_name_have_their_own_signatures():
    tokenizers = [
        lambda text: [word.lower() for word in text.split()],
        lambda text: [word.upper() for word in text.split()],
        functools.partial(str.split, sep="|"),
        functools.partial(str.split, sep="/"),
    ]
    assert len({tg.BLEU(tokenizer=own).signature() for own in tokenizers}) == 4


def test_a_lambda_has_one_signature_in_every_process():
    code = (
        "from textgauge.metrics.options import show_value;"
        "print(show_value(lambda text: [] if text in {'a', 'an', 'the', 'of'} else text.split()))"
    )
    shown = {
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "123"
    }
    assert len(shown) == 1
