import io
import unicodedata

import pytest
import sacrebleu
import sentencepiece

import textgauge as tg
from tests import shared
from textgauge.text.scripts import language_code
from textgauge.text.segmenters import load_segmenter
from textgauge.text.stemming import SNOWBALL_LANGUAGES

PAIRS = {
    "en": ("The ferry leaves the port at dawn.", "The ferry leaves the harbour at dawn."),
    "zh": ("市政府今天宣布下月开通两条新的地铁线路。", "市政府今天宣布下个月将开通两条地铁线路。"),
    "ja": ("市は来月、新しい地下鉄を開業します。", "市は来月に新しい地下鉄の路線を開業します。"),
    "ko": (
        "시청은 다음 달 새 지하철 노선을 개통한다",
        "시청이 다음 달에 지하철 노선 두 개를 개통한다",
    ),
    "th": ("วันนี้ฝนตกหนักที่ตลาด", "วันนี้ฝนตกหนักมากที่ตลาดเช้า"),
    "lo": ("ມື້ນີ້ຝົນຕົກໜັກ", "ມື້ນີ້ຝົນຕົກໜັກຫຼາຍ"),
    "km": ("ថ្ងៃនេះភ្លៀងធ្លាក់", "ថ្ងៃនេះភ្លៀងធ្លាក់ខ្លាំង"),
    "my": ("ဒီနေ့မိုးရွာတယ်", "ဒီနေ့မိုးအရမ်းရွာတယ်"),
    "bo": ("ང་ཚོ་སང་ཉིན་ལྷ་སར་འགྲོ་གི་ཡིན།", "ང་ཚོ་དེ་རིང་ལྷ་སར་འགྲོ་གི་ཡིན།"),
    "ii": ("ꆈꌠꁱꂷꉬꑵꌠꀋꐚꇬꄉ", "ꆈꌠꁱꂷꉬꑵꌠꀋꐚꇬꀕ"),
}
TOKENIZERS = {"en": "13a", "ko": "13a", "zh": "zh"} | dict.fromkeys(
    "ja th lo km my bo ii".split(), "char"
)


def score(pairs, spec="bleu", lang=None):
    [result] = tg.evaluate(*zip(*pairs, strict=True), [spec], lang=lang).values()
    return result


def standard(pairs, tokenizer):
    hypotheses, references = zip(*pairs, strict=True)
    return sacrebleu.corpus_bleu(hypotheses, [references], tokenize=tokenizer)


@pytest.mark.parametrize("language", PAIRS)
def test_the_script_chooses_the_tokenizer(language):
    result, expected = score([PAIRS[language]]), standard([PAIRS[language]], TOKENIZERS[language])
    assert result.score == pytest.approx(expected.score / 100)
    assert result.details["ngrams"] == expected.totals
    assert f"|tokenizer:{TOKENIZERS[language]}|" in result.signature


def test_in_a_mixed_set_each_segment_has_its_own():
    chosen = ["en", "zh", "ko", "th"]
    result = score([PAIRS[language] for language in chosen])
    parts = [standard([PAIRS[language]], TOKENIZERS[language]) for language in chosen]
    assert result.details["matches"] == [sum(part.counts[n] for part in parts) for n in range(4)]
    assert result.details["hypothesis_length"] == sum(part.sys_len for part in parts)
    assert "|tokenizer:13a/zh/char|" in result.signature


def test_a_majority_decides_for_the_whole_run():
    pairs = [PAIRS["ja"], PAIRS["ja"], PAIRS["en"]]
    assert score(pairs).score == pytest.approx(standard(pairs, "char").score / 100)


def test_a_stray_character_or_a_hypothesis_in_the_wrong_script_changes_nothing():
    pairs = [
        ("The sign 出口 means exit.", "The sign 出口 means the exit."),
        (PAIRS["zh"][0], "A line."),
    ]
    assert score(pairs).details["ngrams"] == standard(pairs, "13a").totals
    assert "|tokenizer:13a|" in score(pairs).signature


def test_a_brand_name_does_not_outvote_a_clause():
    assert "|tokenizer:zh|" in score([("我买了iPhone手机", "我买了新的iPhone")]).signature


NAMES = {
    "使用TensorFlow和PyTorch训练Transformer模型": "zh",
    "请用Visual Studio Code打开README文件并运行npm install": "zh",
    "TensorFlowとPyTorchでTransformerを学習する": "char",
    "ติดตั้งโปรแกรมPhotoshopและIllustratorบนMacintosh": "char",
    "He said ありがとう to everybody": "13a",
    "Please say สวัสดี to her": "13a",
    "Tokyo (東京) is large": "13a",
    "韓美 정상회담 개최": "13a",
}


@pytest.mark.parametrize(("reference", "tokenizer"), NAMES.items())
def test_a_long_name_has_the_vote_of_one_word(reference, tokenizer):
    pair = reference[:-1], reference
    expected = standard([pair], tokenizer)
    assert score([pair]).details["ngrams"] == expected.totals
    assert f"|tokenizer:{tokenizer}|" in score([pair]).signature


def test_words_are_counted_in_each_segments_own_references():
    references = [[text, text + "."][: 1 + i % 2] for i, text in enumerate(NAMES)]
    hypotheses = [text[1:] for text in NAMES]
    expected = [
        sacrebleu.sentence_bleu(hypothesis, own, tokenize=tokenizer).score / 100
        for hypothesis, own, tokenizer in zip(hypotheses, references, NAMES.values(), strict=True)
    ]
    assert tg.Scorer("bleu")(hypotheses, references) == pytest.approx(expected)


def test_tibetan_rouge_counts_syllables_and_ends_sentences_at_the_shad():
    assert score([PAIRS["bo"]], "rouge1").score == pytest.approx(7 / 9)
    assert score([("ཁ་བ་བབས། ང་འགྲོ།", "ང་འགྲོ། ཁ་བ་བབས།")], "rougeLsum").score == 1


def test_zero_width_spaces_on_one_side_are_warned_of():
    plain, marked = "ថ្ងៃនេះភ្លៀងធ្លាក់ខ្លាំង", "\u200b".join(["ថ្ងៃ", "នេះ", "ភ្លៀង", "ធ្លាក់", "ខ្លាំង"])
    assert "U+200B" in tg.evaluate([plain], [marked], ["bleu"]).warnings[0]
    assert not tg.evaluate([marked], [marked], ["bleu"]).warnings


def test_every_stemmer_is_found_by_its_languages_name():
    for code, name in SNOWBALL_LANGUAGES.items():
        assert SNOWBALL_LANGUAGES[language_code(name)] == name, code


def test_decomposed_hangul_scores_as_composed():
    text = PAIRS["ko"][0]
    for spec in ("bleu", "chrf", "rouge2:tokenizer=syllable", "bleu:tokenizer=ko-mecab"):
        assert score([(unicodedata.normalize("NFD", text), text)], spec).score == pytest.approx(1)


@pytest.mark.parametrize(
    ("code", "spellings"),
    [
        ("zh", "zh zh-CN ZH_tw zho_Hans zh-Hant-HK cmn Chinese zh_CN.UTF-8 zh-cn"),
        ("ko", "ko_KR kor_Hang ko-kr"),
        ("ja", "ja-JP jpn jp"),
        ("de", "de-de de_CH deu"),
        ("ca", "ca-ES"),
        ("tr", "tur_Latn Turkish"),
        ("ar", "arb_Arab ara ar-EG"),
    ],
)
def test_language_codes(code, spellings):
    assert set(map(language_code, spellings.split())) == {code}


@pytest.mark.parametrize("lang", ["", "en-zh", "ZH-EN", "zho-eng", "en-de", "kr", "klingon", 3])
def test_what_is_no_language_code(lang):
    with pytest.raises(tg.InputError, match="lang "):
        language_code(lang)


@pytest.mark.parametrize(
    ("lang", "tokenizer"), [("ja-JP", "ja-mecab"), ("ko_KR", "ko-mecab"), ("zh-CN", "zh")]
)
def test_a_declared_language_takes_sacrebleus_tokenizer(lang, tokenizer):
    pairs = [*PAIRS.values(), (" 3,000円\u3000です！ ", "3,000 원입니다\t(약)")]
    result, metric = score(pairs, lang=lang), sacrebleu.BLEU(tokenize=tokenizer)
    expected = metric.corpus_score([h for h, _ in pairs], [[r for _, r in pairs]])
    assert (result.details["matches"], result.details["ngrams"]) == (
        expected.counts,
        expected.totals,
    )
    assert result.details["sacrebleu_signature"] == str(metric.get_signature())


@pytest.mark.parametrize("name", ["ja-mecab", "ko-mecab", "jieba"])
@pytest.mark.parametrize("gap", ["\0", " " * 70_000], ids=["NUL", "spaces"])
def test_segmenters_lose_no_text(name, gap):
    assert "".join(load_segmenter(name).spaced(f"地下鉄{gap}노선").split()) == "地下鉄노선"


@pytest.mark.parametrize(
    ("pair", "spec", "expected"),
    [
        (PAIRS["zh"], "bleu", 0.6608373),
        (PAIRS["zh"], "rouge2", 0.722222),
        (PAIRS["ko"], "rouge1", 0.4),
        (PAIRS["ko"], "rouge2:tokenizer=syllable", 0.588235),
        # 我 喜欢 地铁 against 我 讨厌 地铁, and 학교 에 간다 against 학교 로 간다.
        (("我喜欢地铁。", "我讨厌地铁。"), "rouge1:tokenizer=jieba", 2 / 3),
        (("학교에 간다.", "학교로 간다."), "rouge1:tokenizer=ko-mecab", 2 / 3),
        (("a-b c", "a-d c"), tg.BLEU(max_order=1, tokenizer=lambda text: text.split("-")), 1 / 2),
        (("ab", "ac"), tg.BLEU(max_order=1, tokenizer=" ".join), 1 / 2),
    ],
)
def test_worked_examples(pair, spec, expected):
    assert score([pair], spec).score == pytest.approx(expected, abs=1e-6)


def test_a_tokenizer_must_return_strings():
    with pytest.raises(tg.InputError, match="must return a list of strings"):
        score([PAIRS["en"]], tg.BLEU(tokenizer=lambda text: [1, 2]))


def test_sentencepiece_bleu(tmp_path):
    model, texts = io.BytesIO(), [text for pair in PAIRS.values() for text in pair]
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts), model_writer=model, vocab_size=200, model_type="bpe",
        minloglevel=2, num_threads=1,
    )  # fmt: skip
    pieces = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue()).encode_as_pieces
    pairs = [[" ".join(pieces(text)) for text in pair] for pair in PAIRS.values()]
    results = []
    for name in ("a.model", "b.model"):
        (tmp_path / name).write_bytes(model.getvalue())
        results.append(score(PAIRS.values(), f"bleu:tokenizer=spm:{tmp_path / name}"))
    assert results[0].score == pytest.approx(standard(pairs, "none").score / 100)
    assert results[0].signature == results[1].signature
    # A model that was read before is read again once its file has changed.
    (tmp_path / "a.model").write_text("not a model")
    for name in ("a.model", "absent.model"):
        with pytest.raises(tg.InputError, match=f"{name} as a SentencePiece model"):
            score(pairs, f"bleu:tokenizer=spm:{tmp_path / name}")


@pytest.mark.shared
@pytest.mark.slow
@pytest.mark.parametrize(("name", "lang"), [("wmt22-en-ja", "ja"), ("iris-en-ko", "ko")])
def test_mecab_equals_sacrebleu_on_real_output(name, lang):
    hypotheses, references = (
        [unicodedata.normalize("NFC", text) for text in side[:2500]]
        for side in shared.translations(name)
    )
    pairs = list(zip(hypotheses, references, strict=True))
    details, expected = score(pairs, lang=lang).details, standard(pairs, f"{lang}-mecab")
    assert (details["matches"], details["ngrams"]) == (expected.counts, expected.totals)


@pytest.mark.shared
@pytest.mark.slow
def test_the_published_character_bleu_of_csds(textgauge):
    published = {
        "LexPageRank": "13.48", "SummaRuNNer": "21.60", "BERTExt": "21.59", "PGN": "32.31",
        "Fast-RL": "33.04", "BERTAbs": "27.77",
    }  # fmt: skip
    path = shared.DATA / "csds-zh/data.jsonl.gz"
    rows = textgauge("score", path, "-m", "bleu:tokenizer=char")[1].splitlines()[2:8]
    assert dict(map(str.split, rows)) == published


@pytest.mark.parametrize("spec", ["rouge2", "meteor", "cider"])
def test_turkish_capitals_match_their_own_small_letters(spec):
    references = ["iki ışık yanıyor", "ılık bir gün"]
    capitals, small = (
        tg.evaluate(texts, references, spec, lang="tr")[spec].score
        for texts in (["İki IŞIK yanıyor", "Ilık BİR gün"], references)
    )
    assert capitals == small > 0


def test_a_dotted_capital_needs_no_language():
    assert tg.Scorer("rouge1")(["İki"], ["iki"]) == 1
