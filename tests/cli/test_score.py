import csv
import gzip
import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from textgauge import InputError
from textgauge.output import whole_file

HYPOTHESES = (
    "the ferry leaves the harbour at dawn\npurple engines dislike quiet soup\n"
    "we planted beans behind the old barn\n"
)
REFERENCES = (
    "the ferry leaves the harbour at dawn\nthe baker opens her shop at six\n"
    "we planted peas behind the old barn\n"
)
# From sacreBLEU, and the unigrams that match in each segment.
BLEU, CHRF, ROUGE1 = 0.52430428, 0.66562394, [1, 0, 6 / 7]
COMMAND = [sys.executable, "-m", "textgauge", "score"]
SCORE = ["score", "h.txt", "-r", "r.txt"]


@pytest.fixture(autouse=True)
def files(textgauge):
    Path("h.txt").write_text(HYPOTHESES)
    Path("r.txt").write_text(REFERENCES)


def test_json_has_the_default_metrics(textgauge):
    status, output, _ = textgauge(*SCORE, "--format", "JSON")
    document = json.loads(output)
    results = document["systems"]["h"]
    assert (status, list(document)) == (0, ["systems", "warnings"])
    assert list(results) == ["bleu", "chrf", "rouge1", "rouge2", "rougeL"]
    assert set(results["bleu"]) == {"score", "signature", "details"}
    assert [results[name]["score"] for name in ("bleu", "chrf")] == pytest.approx([BLEU, CHRF])


@pytest.mark.parametrize(
    ("style", "row"),
    [("table", "h 52.43"), ("markdown", "| h | 52.43 |"), ("latex", r"h & 52.43 \\")],
)
def test_tables_are_scaled_and_say_so(textgauge, style, row):
    output = textgauge(*SCORE, "-m", "bleu", "-f", style)[1]
    assert row in [" ".join(line.split()) for line in output.splitlines()]
    assert "multiplied by 100" in output


def test_csv_with_groups(textgauge):
    Path("g.txt").write_text("sea\nland\nland\n")
    output = textgauge(*SCORE, "-m", "rouge1", "-f", "csv", "--group-by", "g.txt")[1]
    scores = {row["group"]: float(row["score"]) for row in csv.DictReader(io.StringIO(output))}
    assert scores == pytest.approx({"(all)": 13 / 21, "sea": 1, "land": 3 / 7})


@pytest.mark.parametrize("name", ["s.csv", "s.TSV", "s.jsonl", "s.json", "s.jsonl.gz"])
def test_segments(textgauge, name):
    assert textgauge(*SCORE, "-m", "rouge1", "r.txt", "--segments", name)[0] == 0
    content = Path(name).read_bytes()
    text = (gzip.decompress(content) if name.endswith("gz") else content).decode()
    if "json" in name:
        rows = json.loads(text) if name == "s.json" else list(map(json.loads, text.splitlines()))
    else:
        rows = list(csv.DictReader(io.StringIO(text), delimiter="," if "csv" in name else "\t"))
    assert [f"{row['system']}{row['segment']}" for row in rows] == "h1 h2 h3 r1 r2 r3".split()
    assert [float(row["rouge1"]) for row in rows] == pytest.approx([*ROUGE1, 1, 1, 1])


def test_segments_keep_ids_groups_and_gaps(textgauge):
    Path("t.csv").write_text("id,d,hyp,ref\nx,news,a,a\ny,chat,b,\n")
    flags = "-m rouge1 --missing skip --group-by d --segments s.jsonl".split()
    assert "Skipped 1 segment" in textgauge("score", "t.csv", *flags)[2]
    assert list(map(json.loads, Path("s.jsonl").read_text().splitlines())) == [
        {"system": "t", "id": "x", "group": "news", "rouge1": 1},
        {"system": "t", "id": "y", "group": "chat", "rouge1": None},
    ]


def test_warnings_about_the_input_are_shown(textgauge):
    Path("t.csv").write_text("d,hyp,ref\nnews,a,a\nNEWS,b,b\n")
    _, output, messages = textgauge("score", "t.csv", "-mrouge1", "--group-by=d", "-fjson")
    assert "'news' and 'NEWS'" in messages
    assert any("'news' and 'NEWS'" in warning for warning in json.loads(output)["warnings"])


def test_names_stay_text(textgauge):
    name = "=1+1 \x1b[2J \\input{x} 5% a_b|<i>"
    Path("t.json").write_text(json.dumps([{"system": name, "id": "@x", "hyp": "a", "ref": "a"}]))
    styles = ("table", "csv", "latex", "markdown", "json")
    outputs = {f: textgauge("score", "t.json", "-f", f, "--segments", "s.csv")[1] for f in styles}
    assert not any("\x1b" in output for output in outputs.values())
    assert "\n'=1+1" in outputs["csv"]
    assert r"\textbackslash{}input\{x\} 5\% a\_b" in outputs["latex"]
    assert r"\|\<i\>" in outputs["markdown"]
    assert list(json.loads(outputs["json"])["systems"]) == [name]
    assert list(csv.reader(Path("s.csv").read_text().splitlines()))[1][:2] == ["'" + name, "'@x"]


@pytest.mark.parametrize("start", ["\ufeffthe ferry leaves ", "the ferry leaves\u2028"])
def test_invisible_characters_in_a_file(textgauge, start):
    Path("h.txt").write_text(REFERENCES.replace("the ferry leaves ", start), "utf-8")
    assert "100.00" in textgauge(*SCORE, "-m", "bleu")[1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("h.txt -r short.txt", "h.txt has 3 lines and short.txt has 1. Each line is one segment"),
        ("outputs/hyp.txt -r r.txt", "Cannot read outputs/hyp.txt: No such file"),
        ("empty.txt -r r.txt", "empty.txt is empty"),
        ("gbk.txt -r short.txt", "gbk.txt, line 1: this is not UTF-8 text"),
        ("h.txt", "needs references"),
        ("h.txt -r gap.txt", "no reference for segment 2"),
        ("h.txt -r r.txt -m blue", "Did you mean 'bleu'?"),
        ("h.txt -r r.txt -m bleu:max_ordr=2", "Did you mean 'max_order'?"),
        ("h.txt -r r.txt --lang en-de", "use 'de'"),
        ("h.txt -r r.txt --segments ./r.txt", "r.txt is an input"),
        ("h.txt -r r.txt --segments link.csv", "link.csv is an input"),
        ("h.txt -r r.txt --group-by gap.txt --segments gap.txt", "gap.txt is an input"),
        ("h.txt -r r.txt --segments no/s.csv", "a folder that exists"),
        ("h.txt -r r.txt r.txt", "Repeat the flag: -r r.txt -r r.txt"),
        ("h.txt -r r.txt --segments s.xlsx", "end its name in .csv"),
    ],
)
def test_bad_input_exits_2_and_changes_nothing(textgauge, words, message):
    for name, text in {"short": "a", "empty": "", "gbk": "市政府", "gap": "a\n\nb"}.items():
        Path(f"{name}.txt").write_text(text, "gbk")
    Path("link.csv").symlink_to("h.txt")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, output, messages = textgauge("score", *words.split())
    assert (status, output) == (2, "")
    assert messages.startswith("Error: ")
    assert message in messages
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    ("fault", "raised"), [(KeyboardInterrupt, KeyboardInterrupt), (OSError(28, "Full"), InputError)]
)
def test_a_file_is_written_whole_or_not_at_all(fault, raised):
    def write():
        with whole_file("h.txt") as file:
            file.write("half")
            raise fault

    with pytest.raises(raised):
        write()
    assert Path("h.txt").read_text() == HYPOTHESES
    assert sorted(path.name for path in Path().iterdir()) == ["h.txt", "r.txt"]


def test_an_ascii_locale_and_redirected_streams():
    Path("h.txt").rename("기준.txt")
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    words = [*COMMAND, "기준.txt", "-r", "-", "-m", "bleu", "--segments", "/dev/stdout"]
    with Path("r.txt").open() as source, Path("out").open("w") as output:
        subprocess.run(words, stdin=source, stdout=output, env=os.environ | locale, check=True)
    lines = [" ".join(line.split()) for line in Path("out").read_text("utf-8").splitlines()]
    assert lines[1].startswith("기준,1,1.0")
    assert r"\uae30\uc900 52.43" in lines


def test_line_files_import_no_table_reader():
    words = [sys.executable, "-X", "importtime", *COMMAND[1:], *SCORE[1:]]
    messages = subprocess.run(words, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in messages.splitlines()}
    assert "textgauge.files.lines" in imported
    assert not imported & {"csv", "json", "gzip", "tempfile", "textgauge.files.columns"}


def test_ctrl_c_leaves_no_traceback_and_no_file():
    # One pair that keeps a kernel busy for a long time.
    Path("r.txt").write_text("a b c " * 300_000)
    words = [*COMMAND, "-", "-r", "r.txt", "-m", "rougeL", "--segments", "s.csv"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        # This is more than a pipe holds, so the command is running once it has been written.
        process.stdin.write(b"c b a " * 300_000)
        process.stdin.close()
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.5)
        process.send_signal(signal.SIGINT)
        assert process.stderr.read() == b""
    assert process.returncode == 130
    assert sorted(path.name for path in Path().iterdir()) == ["h.txt", "r.txt"]


def test_segments_of_whole_set_metrics_alone_are_refused(textgauge):
    status, _, message = textgauge("score", "h.txt", "-mdistinct1", "--segments=s.csv")
    assert (status, "nothing to write" in message, Path("s.csv").exists()) == (2, True, False)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_leaves_no_traceback():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(COMMAND + SCORE[1:], stdout=full, stderr=subprocess.PIPE, check=False)
    assert done.returncode == 2
    assert done.stderr == b"Error: Cannot write the results: No space left on device.\n"


def test_an_output_that_is_a_loop_of_links(textgauge):
    Path("loop").symlink_to("loop")
    status, _, message = textgauge("score", "h.txt", "-r", "r.txt", "--segments", "loop")
    assert status == 2
    assert "Cannot write loop" in message
