import gzip
import json
import math
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.lm import Lidstone
from nltk.lm.preprocessing import padded_everygram_pipeline

import textgauge as tg
from tests.contract import Contract
from tests.language import HELD_OUT, TRAINING
from tests.texts import repetitive
from textgauge.metrics.ngram_perplexity.model import END, START, UNKNOWN, Sentences

KENLM = json.loads((Path(__file__).parents[1] / "recorded/kenlm.json").read_text())
ARPA = """made by hand
\\data\\
ngram 1=5
ngram 2=2
ngram 3=1

\\1-grams:
-2\t<unk>
-99\t<s>\t-0.5
-1\t</s>
-0.5\ta\t-0.25
-0.75\tb

\\2-grams:
-0.125\t<s> a\t-0.0625
-0.3\ta b

\\3-grams:
-0.1\t<s> a a

\\end\\
"""


def trained(options, training=TRAINING):
    return tg.fit_table(f"ngram-perplexity:tokenizer=none,{options}", training)


def result(texts, metric, references=None):
    return tg.evaluate(texts, references, {"": metric})[""]


@pytest.fixture
def load(tmp_path):
    def from_text(content, **options):
        path = tmp_path / "model.arpa"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tg.NgramPerplexity(model=path, **options)

    return from_text


class TestContract(Contract):
    specs = ("ngram-perplexity", "ngram-perplexity:order=2,k=0.5,oov=skip")


@pytest.mark.parametrize("order", KENLM["lmplz"])
def test_kneser_ney_equals_lmplz(order):
    ours = result(HELD_OUT, trained(f"order={order}"))
    assert ours.segments == pytest.approx(KENLM["lmplz"][order], rel=1e-5)


@pytest.mark.parametrize("options", KENLM["our file"])
def test_kenlm_gives_our_perplexity_from_our_file(options):
    ours = result(HELD_OUT, trained(options))
    assert ours.segments == pytest.approx(KENLM["our file"][options], rel=1e-5)


def test_reads_a_pruned_file_of_lmplz_as_kenlm_does(load):
    ours = result(HELD_OUT, load(KENLM["pruned"]["arpa"]))
    assert ours.segments == pytest.approx(KENLM["pruned"]["scores"], rel=1e-5)


def test_add_k_by_the_formula_from_nltks_counts():
    oracle = Lidstone(0.3, 2)
    oracle.fit(*padded_everygram_pipeline(2, [text.split() for text in TRAINING]))
    # NLTK counts <s> among the words that can be predicted.
    words = len(oracle.vocab) - 1

    def probability(before, word):
        counts = oracle.counts[[oracle.vocab.lookup(before)]]
        return (counts[oracle.vocab.lookup(word)] + 0.3) / (counts.N() + 0.3 * words)

    padded = [["<s>", *text.split(), "</s>"] for text in HELD_OUT]
    logs = [np.log(list(map(probability, own, own[1:]))) for own in padded]
    ours = result(HELD_OUT, trained("order=2,k=0.3"))
    assert ours.segments == pytest.approx([math.exp(-own.mean()) for own in logs])
    assert ours.score == pytest.approx(math.exp(-np.concatenate(logs).mean()))


def context_sums(metric, contexts):
    """The probabilities of every possible token after each context, added up."""
    model = metric.model
    ids = {word: number for number, word in enumerate(model.ngrams.vocabulary.words())}
    following = np.array([UNKNOWN, *range(END, len(ids))])
    for context in contexts:
        before = [START, *(ids.get(word, UNKNOWN) for word in context)]
        rows = np.column_stack([np.tile(before, (len(following), 1)), following]).astype(np.int32)
        sentences = Sentences(rows.ravel(), np.arange(len(rows) + 1) * rows.shape[1])
        yield (10 ** model.log_probabilities(sentences).reshape(rows.shape)[:, -1]).sum()


def beginnings(texts):
    return {tuple(words[:n]) for words in map(str.split, texts) for n in range(len(words) + 1)}


@given(
    st.lists(repetitive(lengths=(1, 2, 3, 9)), min_size=1, max_size=5),
    st.integers(1, 5),
    st.sampled_from(["smoothing=kneser-ney", "smoothing=add-k", "k=0.01"]),
)
def test_each_context_sums_to_one_however_small_the_training_set(training, order, smoothing):
    metric = trained(f"order={order},{smoothing}", training)
    sums = list(context_sums(metric, beginnings([*training, "a z b a", "z z"])))
    assert sums == pytest.approx([1] * len(sums), abs=1e-12)
    assert np.isfinite(result(["a z b", "z"], metric).segments).all()


@pytest.mark.slow
def test_each_context_sums_to_one_with_estimated_discounts():
    metric = trained("order=4")
    assert not metric.model.origin.fixed_discounts
    sums = list(context_sums(metric, beginnings(TRAINING + HELD_OUT)))
    assert sums == pytest.approx([1] * len(sums), abs=1e-12)


def test_one_training_word_by_hand():
    # Each count of 1 keeps a half, and leaves a half to the order below: at the bottom, a third
    # each for "a", </s> and <unk>.
    unigram = 0.5 / 2 + 0.5 / 3
    with pytest.warns(tg.ScoreWarning, match="order 1, 2, so 0.5, 1 and 1.5"):
        ours = result(["a"], "ngram-perplexity:order=2", ["a"])
    assert ours.score == pytest.approx(1 / (0.5 + 0.5 * unigram))


def test_back_off_and_unknown_words_by_hand(load):
    # <s> a, <s> a a without its suffix, a b, then the unigrams of <unk> and </s>.
    known, unknown = -0.125 - 0.1 - 0.3 - 1, -2
    with pytest.warns(tg.ScoreWarning, match="lacks 25% of the words"):
        ours = result(["a a b z"], load(ARPA))
    assert ours.score == pytest.approx(10 ** (-(known + unknown) / 5))
    assert (ours.details["oov_rate"], ours.details["oov_words"]) == (0.25, 1)
    assert result(["a a b z"], load(ARPA, oov="skip")).score == pytest.approx(10 ** (-known / 4))
    assert result(["a </s>"], load(ARPA)).score == result(["a z"], load(ARPA)).score
    empty = result([""], load(ARPA), ["a"])
    assert empty.score == pytest.approx(10 ** (0.5 + 1))


def test_a_model_without_unk_refuses_an_unknown_word(load):
    closed = ARPA.replace("-2\t<unk>\n", "").replace("1=5", "1=4")
    assert result(["a b"], load(closed)).score == result(["a b"], load(ARPA)).score
    with pytest.raises(tg.InputError, match=r"segment 2.*oov=skip"):
        result(["a b", "a z"], load(closed))


def test_chinese_is_modelled_by_character():
    training, text = ["我不知道", "我也不知道啊"], "我不懂"
    spaced = result([" ".join(text)], trained("order=3", list(map(" ".join, training))))
    assert result([text], tg.fit_table("ngram-perplexity", training)).score == spaced.score


@pytest.mark.parametrize("name", ["model.arpa", "model.arpa.gz"])
@pytest.mark.parametrize("options", ["order=1", "order=4,lowercase=true", "k=2"])
def test_a_saved_model_scores_and_signs_as_the_trained_one(tmp_path, name, options):
    metric = tg.fit_table(f"ngram-perplexity:{options}", [*TRAINING[:40], "Café, 한국어 <unk>."])
    metric.save_table(tmp_path / name)
    loaded = tg.NgramPerplexity(model=tmp_path / name, lowercase=metric.lowercase)
    before, after = (result([*HELD_OUT, "café,"], each) for each in (metric, loaded))
    assert (after.score, after.signature) == (before.score, before.signature)


@pytest.mark.parametrize("word", ["<UNK>", "0", "-1", "\\end\\", "a\xa0b", "\u2028", "\ufeff", "#"])
def test_a_saved_model_opens_whatever_its_words(tmp_path, word):
    metric = tg.fit_table("ngram-perplexity", [[["a", word, "b"]], [[word]], [["b", "a"]]])
    metric.save_table(tmp_path / "model")
    assert tg.NgramPerplexity(model=tmp_path / "model").model == metric.model


def test_a_file_of_many_blocks(load, tmp_path, monkeypatch):
    monkeypatch.setattr("textgauge.metrics.ngram_perplexity.lines._BLOCK", 16)
    metric = trained("order=3", TRAINING[:5])
    metric.save_table(tmp_path / "saved")
    assert tg.NgramPerplexity(model=tmp_path / "saved").model == metric.model
    with pytest.raises(tg.InputError, match="line 16: expected one of"):
        load(ARPA.replace("-0.3\ta b", "-0.3\ta b x"))


def test_a_corpus_file_trains_as_references_do(tmp_path):
    path = tmp_path / "corpus.txt.gz"
    path.write_bytes(gzip.compress("\r\n\r\n".join(TRAINING[::-1]).encode("utf-8-sig")))
    from_file = tg.Scorer(tg.NgramPerplexity(corpus=path))(HELD_OUT)
    assert from_file == pytest.approx(result(HELD_OUT, trained("order=3")).segments)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs text to train on"),
        ({"corpus": "blank"}, "no words to train on"),
        ({"corpus": "latin"}, "line 2: not UTF-8"),
        ({"corpus": "long"}, "line 1: the line reaches the limit"),
        ({"corpus": "rows.JSONL.gz"}, "For a table, run"),
        ({"corpus": "absent"}, "Cannot read absent"),
        ({"corpus": "false.gz"}, "Cannot read false.gz"),
        ({"corpus": "blank", "model": "model"}, "not both"),
        ({"model": "model", "order": 2}, "order is 3"),
        ({"model": "model", "k": 1}, "trained already"),
        ({"model": "model", "tokenizer": "13a"}, "fitted with tokenizer=none"),
        ({"smoothing": "kneser-ney", "k": 1}, "k belongs to"),
    ],
)
def test_bad_options(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    files = {"blank": b"\n \n", "latin": b"a\n\xe9\n", "long": b"a" * 2_000_001, "false.gz": b"ab"}
    for name, content in files.items():
        Path(name).write_bytes(content)
    trained("order=3", ["a b"]).save_table("model")
    with pytest.raises(tg.InputError, match=message):
        result(["a"], tg.NgramPerplexity(**options))


def test_a_token_that_arpa_cannot_hold_is_refused_and_nothing_is_lost(tmp_path):
    path = tmp_path / "model.arpa"
    path.write_text("earlier")
    with pytest.raises(tg.InputError, match="'New York'"):
        tg.fit_table("ngram-perplexity", [[["in", "New York"]]]).save_table(path)
    assert path.read_text() == "earlier"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\data\\", "data", "line 21: the file ends before"),
        ("\\end\\", "", "the file ends before"),
        ("ngram 2=2", "ngram 4=2", "line 4: the orders must run"),
        ("ngram 1=5", "ngram 1=4", "line 12: by the counts"),
        ("ngram 1=5", "ngram 1=9999999999", "line 14: expected one of"),
        ("-0.3\ta b", "-0.3\ta c", "line 16: a word here is not among"),
        ("-0.3\ta b", "-0.3\ta", "line 16: expected one of"),
        ("-0.3\ta b", "-0.3\ta b 0 0", "line 16: expected one of"),
        ("-0.3\ta b", "-0.3\t<s> a", "line 15: this 2-gram is listed twice"),
        ("-0.3\ta b", "nan\ta b", "line 16: a number here"),
        ("-0.3\ta b", "-0.3\ta b\t1e308", "line 16: a number here"),
        ("-0.3\ta b", "0.3\ta b", "line 16: the probability is above 1"),
        ("<s> a a", "b a a", "line 19: the words before the last"),
        ("-1\t</s>", "-1\tc", "without </s>"),
        ("-0.75\tb", "-0.75\tb\x1fc", "line 12: the word is not UTF-8 text"),
        ("made by hand", '# textgauge {"version": 2}', "line 1: .* only version 1"),
        ("made by hand", "# textgauge []", "line 1: the comment"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(load, old, new, message):
    with pytest.raises(tg.InputError, match=message):
        load(ARPA.replace(old, new))


def test_an_unknown_tokenizer_in_the_comment_is_blamed_on_the_file(load, tmp_path):
    trained("order=2", ["a b"]).save_table(tmp_path / "saved")
    with pytest.raises(tg.InputError, match=r"model.arpa, line 1: the comment"):
        load((tmp_path / "saved").read_text().replace('"none"', '"non"'))


def test_the_spellings_of_other_tools(load):
    other = ARPA.replace("-99", "-inf").replace("<unk>", "<UNK>").replace("\t", "  ")
    other = other.replace("-0.75  b", "-0.75  b  -0")
    other = other.replace("\n", "\r\n").replace("1=5", "1 = 5").removeprefix("made by hand\r\n")
    assert load(other.encode("utf-8-sig")).model == load(ARPA).model


def mutated(content, generator):
    """With a few lines or fields replaced, repeated, dropped or cut."""
    oddities = b"|0|-0|1|nan|inf|-999|999|1e999|\xff|\0|<s>|</s>|<UNK>|ngram 2=0|\\end\\|{".split(
        b"|"
    )
    for _ in range(generator.randint(1, 3)):
        separator = generator.choice([b"\n", b"\t", b" ", b"=", b'"'])
        parts = content.split(separator)
        i = generator.randrange(len(parts))
        choices = [], [parts[i]] * 2, [generator.choice(parts)], [generator.choice(oddities)]
        parts[i : i + 1] = generator.choice([*choices, [parts[i][:-1]]])
        content = separator.join(parts)
    return content


def test_a_mutated_file_is_refused_or_scores(load):
    generator, scored = random.Random(0), 0
    for _ in range(300):
        try:
            ours = result(["a a b z", "b"], load(mutated(ARPA.encode(), generator)))
        except tg.InputError:
            continue
        scored += 1
        assert ours.score > 0
    assert 0 < scored < 300


def test_the_explanation_adds_up(load):
    metric = load(ARPA)
    facts = tg.explain("a a b z", None, metric).to_dict()["facts"]
    assert facts["tokens"] == ["a", "a", "b", "z", "</s>"]
    assert (facts["orders"], facts["unknown"]) == ([2, 3, 2, 1, 1], [0, 0, 0, 1, 0])
    perplexity = 10 ** -np.mean(facts["log10_probabilities"])
    assert perplexity == pytest.approx(result(["a a b z"], metric).score)


def test_no_smoothing_is_not_taken_for_the_default():
    with pytest.raises(tg.InputError, match="smoothing of NgramPerplexity cannot be 'none'"):
        tg.NgramPerplexity(smoothing="none")


@pytest.mark.parametrize("end", ["\r\n", "\r", "\n\n"])
def test_a_corpus_with_other_line_ends(end, tmp_path):
    def trained(text):
        (tmp_path / "corpus.txt").write_bytes(text.encode())
        return tg.NgramPerplexity(corpus=tmp_path / "corpus.txt").model

    assert trained("\ufeff" + end.join(TRAINING) + end) == trained("\n".join(TRAINING))
