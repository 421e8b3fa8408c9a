"""SPICE with the real parser."""

import importlib.util
import shutil
import subprocess
import sys

import pytest

import textgauge as tg
from tests import coco
from tests.contract import Contract
from tests.results import result
from textgauge.metrics.spice import parser

pytestmark = [
    pytest.mark.model,
    pytest.mark.skipif(
        not (importlib.util.find_spec("spacy") and importlib.util.find_spec("en_core_web_sm")),
        reason="spaCy or en_core_web_sm is not installed",
    ),
]

TENNIS = "A young girl standing on top of a tennis court."


def spice(hypotheses, references, spec="spice", lang=None):
    return result(spec, hypotheses, references, lang=lang)


class TestContract(Contract):
    specs = ("spice",)


def test_the_tennis_court():
    [graph] = tg.scene_graphs([TENNIS])
    assert set(graph) == {
        ("girl",), ("court",), ("girl", "young"), ("girl", "stand"), ("court", "tennis"),
        ("girl", "on top of", "court"),
    }  # fmt: skip


def test_references_are_merged_and_synonyms_match():
    found = spice(["A big sofa."], [["A large couch.", "A cat on a sofa."]])
    # (sofa) and (sofa, big) against those, (cat) and (cat, on, sofa).
    assert (found.details["precision"], found.details["recall"]) == (1, 1 / 2)
    assert found.score == pytest.approx(2 / 3)


def test_raw_and_tokenized_captions_score_alike():
    tokens = "the farmer 's hat on a hook".split()
    assert spice(["THE FARMER’S HAT\non a hook."], [" ".join(tokens)]).score == 1
    assert spice([tokens], [["The farmer's hat on a hook .".split()]]).score == 1


@pytest.mark.parametrize("hypothesis", ["", "...", "asdf qwer zxcv", "<unk> <unk>", "😀", "\ud800"])
def test_nonsense_scores_zero(hypothesis):
    assert spice([hypothesis], [TENNIS]).score == 0


def test_references_with_no_object_bring_a_warning():
    with pytest.warns(tg.ScoreWarning, match="1 segment whose references name no object"):
        spice(["a dog", "a dog"], ["a dog", "very quickly"])


@pytest.mark.parametrize(
    "text",
    [
        "一个女孩站在网球场上",
        "소녀가 테니스 코트에 서 있다",
        "Девочка стоит на корте",
        "Ein Hund rennt durch den Park.",
        "un chien court dans le parc",
        "Un perro corre en el parque",
    ],
)
def test_other_languages_are_refused(text):
    for sides in ((["a dog", text], ["a dog", TENNIS]), (["a dog", TENNIS], ["a", [TENNIS, text]])):
        with pytest.raises(tg.InputError, match=r"segment 2 .* not English"):
            spice(*sides)
    with pytest.raises(tg.InputError, match="caption 1 is not English"):
        tg.scene_graphs([text])


def test_names_and_loan_words_are_english():
    captions = ["Leonardo da Vinci", "an ad with roger federer", "a café sign that says 停"]
    assert all(tg.scene_graphs(captions))


def test_english_can_be_assumed_of_latin_letters_only():
    assert spice(["chez maman, le bistro"], ["a dog"], "spice:assume_english=true").score == 0
    with pytest.raises(tg.InputError, match="assume_english"):
        spice(["chez maman, le bistro"], ["a dog"])
    with pytest.raises(tg.InputError, match="not English"):
        spice(["一只狗"], ["a dog"], "spice:assume_english=true")
    with pytest.raises(tg.InputError, match="given as de"):
        spice(["Ball"], ["Ball"], lang="de")


def test_a_long_text_is_refused():
    with pytest.raises(tg.InputError, match=r"segment 2 .* at most 10,000"):
        spice(["a dog", "a dog " * 2000], ["a dog", "a dog"])


@pytest.mark.parametrize("bad", [TENNIS, None, [None], ["a dog " * 2000]])
def test_scene_graphs_takes_only_a_list_of_captions(bad):
    with pytest.raises(tg.InputError, match="aption"):
        tg.scene_graphs(bad)


def test_each_distinct_caption_is_parsed_once(monkeypatch):
    parsed, parse_batch = [], parser._parse_batch
    monkeypatch.setattr(parser, "_parse_batch", lambda f, b: parsed.extend(b) or parse_batch(f, b))
    systems = {"one": ["A dog.", "a cat"], "other": ["a dog", "a hen"]}
    tg.evaluate_systems(systems, [["a dog", "a cat"], ["a cat"]], "spice")
    assert sorted(parsed) == ["a cat", "a dog", "a hen"]


def test_a_folder_is_signed_by_its_content(tmp_path):
    usual = spice([TENNIS], ["a girl on a court"])
    assert "|model:en_core_web_sm-3.8.0@" in usual.signature
    same = shutil.copytree(parser.find_pipeline("en_core_web_sm"), tmp_path / "same")
    copy = spice([TENNIS], ["a girl on a court"], tg.SPICE(model=same))
    assert (copy.score, copy.signature) == (usual.score, usual.signature)
    pipeline = importlib.import_module("spacy").load(same, exclude=["ner"])
    pipeline.tokenizer.rules = {}
    pipeline.to_disk(tmp_path / "changed")
    assert tg.SPICE(model=tmp_path / "changed").signature() != tg.SPICE(model=same).signature()


def test_what_is_no_usable_pipeline_is_refused(tmp_path):
    with pytest.raises(tg.MissingDependencyError, match="python -m spacy download en_core_web_xl"):
        tg.SPICE(model="en_core_web_xl").fetch()
    for model in (tmp_path, tmp_path / "absent", "json"):
        with pytest.raises(tg.InputError, match=r"config\.cfg"):
            tg.SPICE(model=model).fetch()
    importlib.import_module("spacy").blank("de").to_disk(tmp_path / "german")
    with pytest.raises(tg.InputError, match="needs an English one"):
        tg.SPICE(model=tmp_path / "german").fetch()


def test_the_default_comes_from_the_hub_if_it_is_not_installed(monkeypatch):
    import huggingface_hub

    def unreachable(name, **options):
        raise huggingface_hub.errors.LocalEntryNotFoundError(name)

    folder = parser.find_pipeline("en_core_web_sm")
    monkeypatch.setitem(sys.modules, "en_core_web_sm", None)
    monkeypatch.setattr(parser, "_downloaded", parser._downloaded.__wrapped__)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", unreachable)
    with pytest.raises(tg.MissingDependencyError, match="python -m spacy download en_core_web_sm"):
        tg.SPICE().fetch()
    copies = {"spacy/en_core_web_sm": str(folder)}
    monkeypatch.setattr(huggingface_hub, "snapshot_download", lambda name, **_: copies[name])
    assert spice([TENNIS], [TENNIS]).score == 1


UNGUARDED = """
import json, multiprocessing, threading, time
import loky
import textgauge as tg
from textgauge.metrics.spice import parser

print("started")
threading.Thread(target=time.sleep, args=[600], daemon=True).start()
captions = [f"{count} dogs on a red sofa" for count in range(2, 42)]
alone = tg.scene_graphs(captions)

# This process stalls at its first batch, so that the worker surely parses the others.
here, trees = [], parser.tree_of
def stalled(tokens):
    here.append(None)
    while not all(future.done() for future in futures):
        time.sleep(0.05)
    return trees(tokens)

futures, submit = [], loky.ProcessPoolExecutor.submit
loky.ProcessPoolExecutor.submit = lambda *call: futures.append(submit(*call)) or futures[-1]
parser.tree_of, parser.WORKER_CHARACTERS, parser.BATCH_CHARACTERS = stalled, 1, 1
same = tg.scene_graphs(captions) == alone
print(json.dumps([same, len(here), len(multiprocessing.active_children())]))
"""


def test_workers_are_safe_in_an_unguarded_script_with_threads(tmp_path, monkeypatch):
    monkeypatch.setenv("TEXTGAUGE_THREADS", "2")
    (tmp_path / "script.py").write_text(UNGUARDED)
    run = subprocess.run(
        [sys.executable, tmp_path / "script.py"], capture_output=True, text=True, timeout=300
    )
    assert (run.stdout, run.stderr) == ("started\n[true, 1, 0]\n", "")


def test_the_command_explains_with_tuples(textgauge, tmp_path):
    (tmp_path / "system.txt").write_text(TENNIS + "\n")
    (tmp_path / "reference.txt").write_text("A girl holds a racket.\n")
    status, out, _ = textgauge("explain", "system.txt", "-r", "reference.txt", "-mspice", "-n1")
    assert status == 0
    assert "(girl, on top of, court)" in out
    assert "(girl, hold, racket)" in out


@pytest.mark.shared
def test_the_published_figure_for_cocos_demo_captions():
    assert spice(*coco.fakecap()).score == pytest.approx(0.133, abs=0.005)
