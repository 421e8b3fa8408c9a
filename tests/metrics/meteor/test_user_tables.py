import gzip
import unicodedata

import pytest

import textgauge as tg
from tests.results import pair_result
from textgauge.metrics.meteor import alignment


@pytest.fixture
def table(tmp_path):
    def write(text, name="table.txt"):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return write


def meteor(hypothesis, reference, lang=None, **options):
    return pair_result(hypothesis, reference, tg.Meteor(**options), lang)


@pytest.mark.parametrize(
    "line",
    [
        "Auto Wagen Pkw",
        "Auto, Wagen,Pkw",
        "Auto\tWagen\tPkw\r",
        "Auto; Wagen; Pkw",
        '"Auto, alt","Wagen", "Pkw"',
        '"Wagen" "Pkw"',
        '5" Rad\tWagen\t"Pkw"',
        "{Auto} =>\tWagen\tPkw",
    ],
)
def test_synonyms(table, line):
    synonyms = table(f"\ufeff# Vehicles\n\n{line}\nWagen Karren\n")
    assert meteor("der Pkw", "der Wagen", "de", synonyms=synonyms).score == 1 - 0.5 / 8
    assert meteor("der Pkw", "der Karren", "de", synonyms=synonyms).details["recall"] == 0.5


def test_a_file_replaces_wordnet_or_joins_it(table):
    texts, synonyms = ("a big lorry", "a large pantechnicon"), table("lorry pantechnicon")
    assert meteor(*texts, synonyms=synonyms).details["matches"]["synonym"] == 1
    assert meteor(*texts, synonyms=["wordnet", synonyms]).details["matches"]["synonym"] == 2


def test_chinese_words_match_as_phrases_of_characters(table):
    synonyms = table("高兴，开心，乐\n")
    for options in ({}, {"lang": "zh"}):
        details = meteor("我很高兴", "我很乐", synonyms=synonyms, **options).details
        assert (details["precision"], details["recall"], details["chunks"]) == (1, 1, 1)
        assert details["matches"]["synonym"] == 2
    assert meteor(["很", "高兴"], ["很", "开心"], synonyms=synonyms).details["recall"] == 1


def test_korean_entries_are_composed(table):
    synonyms = table(unicodedata.normalize("NFD", "자동차\t차량\n"))
    assert meteor("빨간 자동차", "빨간 차량", "ko", synonyms=synonyms).details["recall"] == 1


def test_entries_take_the_users_own_tokenizer(table):
    class Unhashable(list):
        def __call__(self, text):
            return text.split(self[0])

    synonyms = table("x/y\tz\n")
    for separator, recall in (("/", 1), ("-", 0)):
        result = meteor("a/x/y", "a/z", synonyms=synonyms, tokenizer=Unhashable(separator))
        assert result.details["recall"] == recall


def test_paraphrases_work_both_ways(table):
    paraphrases = table("passed away\tdied\tkicked the bucket\n")
    texts = "he died on Monday", "he kicked the bucket on Monday"
    for hypothesis, reference in (texts, texts[::-1]):
        result = meteor(hypothesis, reference, paraphrases=paraphrases)
        assert result.score == pytest.approx(1 - 0.5 * (1 / 5) ** 3)
    assert meteor("he passed", "he kicked", paraphrases=paraphrases).details["recall"] == 0.5


def test_the_better_of_the_beam_and_the_search_of_words_counts(table):
    narrow = {"paraphrases": table("z\tw"), "beam": 1}
    # With the paraphrases, all six words are one chunk.
    assert meteor("x y z x y w", "x y w x y z", **narrow).score == pytest.approx(1 - 0.5 / 6**3)
    # This beam gives the first "z" away, and so misses the chunk "w z".
    assert meteor("y w z", "z w z", **narrow).score == pytest.approx(2 / 3 * (1 - 0.5 / 2**3))


def test_function_words(table):
    result = meteor("the cat", "the dog", function_words=table("The\nof\n"), delta=0.8)
    assert result.details["precision"] == pytest.approx(0.2)


def test_a_changed_file_changes_score_and_signature(table):
    before = meteor("x", "y", synonyms=table("x y"))
    assert meteor("x", "y", synonyms=table("x y", "copy.txt")).signature == before.signature
    after = meteor("x", "y", synonyms=table("x zz"))
    assert (before.score, after.score) == (0.5, 0)
    assert before.signature != after.signature


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a b\nalone\n", "Line 2 of .* but has 1"),
        ("# nothing\n", "is empty"),
        ('{"a": ["b", "c"]}', "Line 1 of .* '{', as in another format"),
        ("[NN] ||| a ||| b ||| p=0.1", "another format"),
        ("a b\na, c => b", "Line 2 of .* '=>'"),
        ("a: b, c", "'a:', as in another format"),
        ("高兴：快乐、开心", "another format"),
        ("a, b # a note", "'#', as in another format"),
        ("a\tb\t0.5\nc\td\t1.2e-05", "ends in a number"),
        ("a\tb\nc\td,e\nf\tg, h", "Line 2 of .* a word and then a list"),
        (b"caf\xe9 bar", "not UTF-8"),
        ("a\t" + "b " * 32, "Line 1 of .* 32 tokens"),
    ],
)
def test_bad_tables(table, content, message):
    with pytest.raises(tg.InputError, match=message):
        meteor("a", "b", synonyms=table(content))


def test_numbers_can_be_entries(table):
    synonyms = table("half, 0.5\nnoon, midday, 12:00\n")
    assert meteor("half noon", "0.5 midday", synonyms=synonyms).details["recall"] == 1


def test_words_given_in_place_of_a_file():
    with pytest.raises(tg.InputError, match=r"Cannot read lorry.*tables as files"):
        meteor("a", "b", synonyms=["lorry", "truck"])


def test_a_table_in_meteor_s_format_must_be_cut_as_the_texts_are(table, tmp_path, monkeypatch):
    monkeypatch.setenv("TEXTGAUGE_CACHE", str(tmp_path))
    words = table(gzip.compress("0.1\n高兴\n快乐\n".encode()), "words.gz")
    with pytest.raises(tg.InputError, match=r"never match: '高兴' becomes \['高', '兴'\]"):
        meteor("我很高兴", "我很快乐", paraphrases=words)
    assert meteor("很 高兴", "很 快乐", paraphrases=words, tokenizer="none").details["recall"] == 1
    assert meteor(["很", "高兴"], ["很", "快乐"], paraphrases=words).details["recall"] == 1


def test_too_many_phrase_matches_are_refused(table, monkeypatch):
    monkeypatch.setattr(alignment, "MAX_PHRASE_MATCHES", 99)
    with pytest.raises(tg.InputError, match=r"segment 1 .*have 100 pairs"):
        meteor("x " * 10, "y " * 10, paraphrases=table("x\ty"))


def test_the_command(textgauge, table):
    table("passed away\tdied\n")
    table("gran\tgrandmother\n", "words.txt")
    spec = "meteor:paraphrases=table.txt,synonyms=[wordnet,words.txt]"
    status, output, _ = textgauge(
        "explain", "gran died", "-r", "grandmother passed away", "-m", spec
    )
    assert status == 0
    assert "2 matches in 1 chunk" in output
    status, _, message = textgauge("explain", "a", "-r", "a", "-m", "meteor:synonyms=absent.txt")
    assert status == 2
    assert "absent.txt" in message
