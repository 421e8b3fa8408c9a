"""Files as pandas, R, spreadsheets, fairseq and crowdsourcing sites write them."""

import io
import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import textgauge as tg
from textgauge import InputError
from textgauge.files.opening import InputFile

FRAME = pd.DataFrame({"hyp": ["a", "b", "c"], "ref": ["x", "y", "z"]})
EXPECTED = {"t": ["a", "b", "c"], "references": [["x"], ["y"], ["z"]]}
SORTED = FRAME.iloc[[2, 0, 1]]


def ods(rows, span=1):
    """The least that makes an OpenDocument workbook. `span` is of every cell."""
    cell = (
        f'<table:table-cell office:value-type="string" table:number-rows-spanned="{span}">'
        "<text:p>{}</text:p></table:table-cell>"
    )
    body = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Data">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return content.getvalue()


def test_an_ods_workbook(read):
    rows = [["hyp", "ref"], *FRAME.to_numpy()]
    assert read("t.ods", {"t.ods": ods(rows)}) == EXPECTED
    with pytest.raises(InputError, match=r"merged over several rows.*Save it as .xlsx"):
        read("t.ods", {"t.ods": ods(rows, span=12)})


@pytest.mark.parametrize("references", ["r.txt", "r.csv"])
def test_an_index_shows_that_one_file_was_sorted(read, references):
    files = {"t.csv": SORTED[["hyp"]].to_csv(), "r.csv": FRAME[["ref"]].to_csv()}
    with pytest.raises(InputError, match=r"'Unnamed: 0' numbers the rows \(2, 0, 1\)"):
        read(f"t.csv -r {references}", files | {"r.txt": "x\ny\nz\n"})
    assert read(f"t.csv -r {references} --id-column none") == EXPECTED | {"t": ["c", "a", "b"]}
    assert read("t.csv -r r.csv --id-column unnamed:0")["references"] == [["z"], ["x"], ["y"]]


def test_files_that_were_sorted_alike_are_paired(read):
    files = {"t.csv": SORTED[["hyp"]].to_csv(), "r.csv": SORTED[["ref"]].to_csv()}
    expected = {"t": ["c", "a", "b"], "references": [["z"], ["x"], ["y"]]}
    assert read("t.csv -r r.csv", files) == expected
    assert read("t.csv", {"t.csv": SORTED.to_csv()}) == expected


@pytest.mark.parametrize("name", ["idx", "index", "doc_id", "qid", "segment", "序号", "연번"])
def test_results_in_the_order_that_they_finished(read, name):
    files = {
        "t.jsonl": "\n".join(json.dumps({name: n, "hyp": "a"}) for n in (40, 10, 25)),
        "r.jsonl": "\n".join(json.dumps({name: n, "ref": "x"}) for n in (10, 25, 40)),
    }
    with pytest.raises(InputError, match=f"--id-column '{name}'"):
        read("t.jsonl -r r.jsonl", files)


def test_r_writes_a_missing_text_as_a_bare_na(read):
    content = '"","hyp","ref1","ref2"\n"1","a\nb","x",NA\n"2",NA,"y","w"\n"3",NA,"z","NA"\n'
    found = read("t.csv", {"t.csv": content})
    assert found["t"] == ["a\nb", "", ""]
    references = [list(filter(None, own)) for own in found["references"]]
    assert references == [["x"], ["y", "w"], ["z", "NA"]]


def test_na_is_told_from_the_text_cell_by_cell(read):
    found = read("t.csv", {"t.csv": '"n","hyp","ref"\n1,"a,NA,b",NA\n2,NA,NA\n3,"NA","x"\n'})
    assert found["t"] == ["a,NA,b", "", "NA"]
    assert read("t.csv", {"t.csv": '"hyp","ref"\nNA,x\nb,y\n'})["t"] == ["NA", "b"]


def test_a_documents_number_is_no_index(read):
    files = {"t.csv": "doc_id,hyp\n4,a\n4,b\n1,c\n1,d\n", "r.txt": "w\nx\ny\nz\n"}
    assert read("t.csv -r r.txt", files)["t"] == ["a", "b", "c", "d"]


@pytest.mark.parametrize("name", ["序号", "순번", "연번"])
def test_a_serial_number_runs_on_from_one_system_to_the_next(read, name):
    files = {
        "t.csv": f"{name},system,hyp\n1,A,a\n2,A,b\n3,B,c\n4,B,d\n",
        "r.csv": f"{name},ref\n1,x\n2,y\n",
    }
    expected = {"A": ["a", "b"], "B": ["c", "d"], "references": [["x"], ["y"]]}
    assert read("t.csv -r r.csv", files) == expected


@pytest.mark.parametrize("text", ["('Paris', 'in France')", "['a b', 'c']", "[None]", "[nan, nan]"])
def test_references_are_texts_where_the_hypotheses_are_lists_too(read, text):
    frame = pd.DataFrame({"hyp": [text], "targets": [text]})
    files = {"t.csv": frame.to_csv(), "t.txt": text}
    for words in ("t.csv", "t.txt -r t.csv"):
        assert read(words, files) == {"t": [text], "references": [[text]]}


def test_one_list_among_a_files_outputs_leaves_the_references_lists(read):
    files = {"t.txt": "['a']\nb\nc\n", "r.csv": "ref\n" + "\"['x y', 'z']\"\n" * 3}
    assert read("t.txt -r r.csv", files)["references"] == [["x y", "z"]] * 3


def test_tuples_of_references(read):
    content = pd.DataFrame({"hyp": ["a", "b"], "ref": [("x", "w"), ("y",)]}).to_csv()
    assert read("t.csv", {"t.csv": content})["references"] == [["x", "w"], ["y"]]
    assert read("t.csv", {"t.csv": "hyp,refs\na,('x')"})["references"] == [["('x')"]]


def test_hypotheses_that_python_printed_are_refused(read):
    wrapped = FRAME.assign(hyp=[["a"], ["b"], ["c"]])
    files = {"t.csv": wrapped.to_csv(), "r.txt": "x\ny\nz\n"}
    for words in ("t.csv", "t.csv -r r.txt"):
        with pytest.raises(InputError, match=r"'hyp' holds lists as Python prints them.*\['a'\]"):
            read(words, files)
    assert read("t.csv -r r.txt", {"r.txt": "['x']\n" * 3})["t"] == ["['a']", "['b']", "['c']"]


def test_a_system_that_answers_in_json_is_scored_on_what_it_wrote(read):
    content = json.dumps({"hyp": '["yes"]', "ref": "yes"})
    assert read("t.jsonl", {"t.jsonl": content})["t"] == ['["yes"]']


def test_an_empty_list_as_one_output_leaves_the_references_lists(read):
    content = pd.DataFrame({"hyp": ["[]", "b"], "ref": [["x", "w"], ["y"]]}).to_csv()
    assert read("t.csv", {"t.csv": content})["references"] == [["x", "w"], ["y"]]


def test_a_spreadsheets_error_is_pointed_out(read):
    [warning] = read("t.csv", {"t.csv": "hyp,ref\na,x\n#NAME?,y\nc,#N/A\n"})["warnings"]
    assert warning.startswith("t.csv, line 3: #NAME? is a spreadsheet's error")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.hyp", "H-2\t-0.3\tc\nH-0\t-0.1\ta\n", "log of fairseq's"),
        ("t.txt", "2024-01-02 | INFO | fairseq.tasks.translation | loaded\n", "log of fairseq's"),
        ("t.sgm", '<tstset setid="a">\n<seg id="1">a</seg>\n', "SGML or XML"),
        ("t.xml", '<?xml version="1.0"?>\n<dataset id="a">\n', "SGML or XML"),
        ("t.txt", "0\ta b\n1\tc\n2\td\n", "tabs between texts on every line"),
    ],
)
def test_lines_that_hold_more_than_segments(read, name, content, message):
    with pytest.raises(InputError, match=f"{message}.*--input-format {name}=text"):
        read(name, {name: content})
    assert read(f"{name} --input-format {name}=text")["t"] == content.splitlines()


def test_standard_input_takes_its_format_without_a_name():
    assert InputFile("-").format_flag("text") == "--input-format text"


@pytest.mark.parametrize("content", ["a\tb\nc\td\ne\tf\ng\n", "\ta\n\tb\n\tc\n", "a\t\n" * 3])
def test_other_tabs_are_text(read, content):
    assert read("t.txt", {"t.txt": content})["t"] == content.splitlines()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", ",hyp,,ref\n,one,two,\n1,a,b,x\n", "after 'hyp' has texts but no name"),
        ("t.csv", "hyp,ref\n[{'generated_text': 'a'}],x\n", "only each one's 'generated_text'"),
        ("t.tsv", "hyp\tref\n1\ta\tx\n2\tb\ty\n", "as R writes it"),
        ("t.jsonl", '[{"generated_text": "a"}]\n' * 2, "write each line as one object"),
        ("t.pkl", b"\x80\x05\x95", ".pkl files are not read"),
    ],
)
def test_refusals(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, {name: content})


@pytest.fixture
def rated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read_ratings(content, human="q", **options):
        Path("t.csv").write_text(content, "utf-8")
        return tg.read_ratings("t.csv", human, **options)

    return read_ratings


@pytest.mark.parametrize("ending", ["Total,6,15", "合计,6,", "평균:,2,5", "Sum,6,15\nAverage,2,5"])
def test_totals_are_no_rating(rated, ending):
    with pytest.raises(InputError, match=r"line [56] looks like a row of totals.*Delete it"):
        rated(f"name,q,m\na,1,4\nb,2,5\nc,3,6\n{ending}\n", scores="m")


@pytest.mark.parametrize(
    "content",
    [
        "hyp,ref,q\na,x,1\nb,y,2\nmean,z,3\n",
        "hyp,ref,q\na,x,1\nb,y,2\ntotal,42,3\n",
        "pooling,m,q\nmean,4,1\nmax,5,2\nmean,6,3\n",
        "system,m,q\nmax,4,1\nmean,5,2\nmin,6,3\n",
    ],
)
def test_an_output_may_be_such_a_word(rated, content):
    assert rated(content, scores="q").mean("q").tolist() == [1, 2, 3]


def test_ratings_that_were_sorted_are_not_matched_by_position(rated):
    pd.DataFrame({"q": [3, 1, 2]}).sort_values("q").to_csv("q.csv")
    with pytest.raises(InputError, match="'Unnamed: 0' numbers the rows"):
        rated(FRAME.to_csv(), ratings="q.csv")


def test_ratings_whose_ids_only_number_the_rows(rated):
    Path("q.csv").write_text("번호,system,q\n1,A,3\n2,B,5\n", "utf-8")
    content = "id,system,hyp\n1,A,a\n1,B,b\n"
    with pytest.raises(InputError, match=r"no such output.*--id-column none"):
        rated(content, ratings="q.csv")
    assert rated(content, ratings="q.csv", columns={"id": "none"}).mean("q").tolist() == [3, 5]


def test_a_decimal_comma_is_named(rated):
    with pytest.raises(InputError, match=r"line 2: 'q' is '2,5'.*decimal comma"):
        rated("hyp;ref;q\na;x;2,5\n")


def test_mechanical_turks_raters_are_averaged(rated):
    rows = ["1,A,a,x,1", "1,A,a,x,2", "1,B,a,x,5", "2,A,b,y,3"]
    content = "\n".join(["Input.id,Input.system,Input.hyp,Input.ref,Answer.q", *rows])
    ratings = rated(content, columns={"hypothesis": "Input.hyp", "reference": "Input.ref"})
    assert ratings.mean("q").tolist() == [1.5, 5, 3]
