import csv
import datetime
import gzip
import io
import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textgauge import InputError
from textgauge.files import json_values
from textgauge.files.columns import Columns, find_columns
from textgauge.files.opening import InputFile
from textgauge.files.records import numbered_records

HEADER = ["id", "hypothesis", "reference"]
ROWS = [
    ["007", "NA", "null"],
    ["2", 'She said "no", twice; then\nleft.', "a\u2028b\x85c\td"],
    ["3", "", "市政府宣布。"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
EXPECTED = {
    "t": [row[1] for row in ROWS],
    "references": [[row[2]] for row in ROWS],
    "ids": [row[0] for row in ROWS],
}
LAYOUTS = {
    "plain": [HEADER, *ROWS],
    "title": [["Results, run 4"], [], HEADER, *ROWS],
    "details": [["Source", "WMT", "news"], ["Model", "base", ""], HEADER, *ROWS],
    "group names": [["", "Output", "Wanted"], HEADER, *ROWS],
    "empty rows": [[], HEADER, ROWS[0], ["", "", ""], [" "], *ROWS[1:], ["", "", ""]],
    "header case": [[" ID", "Hypothesis ", "REFERENCE"], *ROWS],
    "offset": [["", *row, ""] for row in [HEADER, *ROWS]],
    "reversed": [row[::-1] for row in [HEADER, *ROWS]],
    "two files joined": [HEADER, ROWS[0], HEADER, *ROWS[1:]],
}


def delimited(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(read, layout):
    rows = LAYOUTS[layout]
    for delimiter in ",;\t|":
        for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL):
            content = "\ufeff" + delimited(rows, delimiter=delimiter, quoting=quoting)
            assert read("t.CSV", {"t.CSV": content}) == EXPECTED, (delimiter, quoting)
    assert read("t.xlsx", {"t.xlsx": workbook(Notes=[["Read me"]], Data=rows)}) == EXPECTED


FRAME = pd.DataFrame(RECORDS)
SAVED = {
    "t.csv": FRAME.to_csv(),
    "t.tsv.gz": gzip.compress(FRAME.to_csv(sep="\t").encode(), mtime=0),
    "t.txt": FRAME.to_csv(sep="\t", index=False),
    "t.parquet": FRAME.to_parquet(),
    "t.jsonl": "\ufeff" + "\r\n\r\n".join(json.dumps(r, ensure_ascii=False) for r in RECORDS),
    "t.ndjson": json.dumps(RECORDS, indent=1),
}


@pytest.mark.parametrize("name", SAVED)
def test_formats(read, name):
    assert read(name, {name: SAVED[name]}) == EXPECTED


@pytest.mark.parametrize(
    "content",
    [
        *(FRAME.to_json(orient=orient) for orient in ("records", "columns", "split", "table")),
        FRAME.to_json(orient="records", lines=True),
        FRAME.set_index("id").to_json(orient="index"),
        json.dumps(FRAME.to_dict("list")),
        json.dumps({"model": "base", "predictions": RECORDS}),
        "".join(json.dumps(record, indent=2) for record in RECORDS),
    ],
)
def test_json_shapes(read, content):
    assert read("t.json", {"t.json": content}) == EXPECTED


def test_json_without_column_names(read):
    files = {"h.json": '{"7": ["a b"], "8": 42}', "r.json": '{"8": "42", "7": ["a c", "a d"]}'}
    expected = {"h": ["a b", "42"], "references": [["a c", "a d"], ["42"]]}
    assert read("h.json -r r.json", files) == expected | {"ids": ["7", "8"]}
    files = {"h.json": '["a b", "42"]', "r.jsonl": '["a c", "a d"]\n["42", null]\n'}
    assert read("h.json -r r.jsonl", files) == expected


def records_in(path):
    return [record for _, record in numbered_records(InputFile(str(path)))]


_scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()


@given(st.lists(st.fixed_dictionaries({"a": _scalars, "b": st.lists(_scalars)})), st.booleans())
def test_json_is_the_same_wherever_a_block_ends(tmp_path_factory, records, by_line):
    path = tmp_path_factory.getbasetemp() / "blocks.jsonl"
    path.write_text("\n".join(map(json.dumps, records)) if by_line else json.dumps(records))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_values, "_BLOCK", 7)
        assert records_in(path) == records


_cells = st.text('ab ,;\t"\n\r\\|', max_size=6).map("x{}".format) | st.just('"q"')


@given(st.lists(st.tuples(_cells, _cells), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_what_csv_writes_is_read_back(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_text(delimited([HEADER[1:], *rows], delimiter=delimiter), newline="")
    assert [tuple(record.values()) for record in records_in(path)] == rows


@pytest.mark.parametrize(
    "texts",
    [
        ['"Stop," she said.', "b"],
        ['"All of it."', "b"],
        ['"It opens here', "goes on", 'and closes here"'],
        ['a 5" nail', '"Yes, sir"'],
        ['"never closed', "b"],
    ],
)
def test_a_tsv_joined_with_tabs_keeps_its_quotation_marks(read, texts):
    content = "hyp\tref\n" + "".join(f"{text}\tr\n" for text in texts)
    assert read("t.tsv", {"t.tsv": content})["t"] == texts


def test_other_csv_habits(read):
    for content in (
        'hyp, ref\na, "b, c"\n',
        "sep=;\rhyp;ref\ra;b, c",
        '```\nhyp,ref\na,"b, c"\n```',
    ):
        assert read("t.csv", {"t.csv": content}) == {"t": ["a"], "references": [["b, c"]]}
    assert read("t.csv", {"t.csv": "hyp\na; b\n\nc\n\n"}) == {"t": ["a; b", "", "c"]}
    assert read("t.csv", {"t.csv": "hyp,ref\n" + "a" * 200_000 + ",b"})["t"] == ["a" * 200_000]


@pytest.mark.parametrize(
    "cell",
    [
        '["it\'s", "b \\ud83d\\ude00"]',
        "[\"it's\", 'b 😀']",
        "[\"it's\"\n 'b 😀']",
        "[\"it's\", None, 'b 😀', nan]",
        '[null, "it\'s", "b 😀"]',
    ],
)
@pytest.mark.parametrize("column", ["references", "target"])
def test_a_list_in_a_cell_is_several_references(read, cell, column):
    content = delimited([["hyp", column], ["a", cell]])
    assert read("t.csv", {"t.csv": content})["references"] == [["it's", "b 😀"]]


def test_a_list_is_text_where_the_hypotheses_are_lists(read):
    content = delimited([["hyp", "references"], ['["a"]', '["a", "b"]']])
    assert read("t.csv", {"t.csv": content})["references"] == [['["a", "b"]']]


def test_spreadsheet_cells_are_read_as_shown(read):
    cells = [12.0, 0.1 + 0.2, True, datetime.date(2024, 3, 9), "#N/A", "a_x000D_\nb"]
    files = {"t.xlsx": workbook(Data=[["hyp"], *([cell] for cell in cells)])}
    assert read("t.xlsx", files)["t"] == ["12", "0.3", "TRUE", "2024-03-09", "#N/A", "a\r\nb"]


def test_a_merged_cell_is_in_each_of_its_rows(read):
    book = openpyxl.Workbook()
    cells = {"C3": "hyp", "C4": "a", "C5": "b", "C6": "c", "D3": "domain", "D4": "news"}
    for place, text in cells.items():
        book.active[place] = text
    book.active.merge_cells("D4:D5")
    book.save("t.xlsx")
    assert read("t.xlsx --group-by domain")["groups"] == ["news", "news", "(none)"]


def test_two_sheets_of_data_need_a_choice(read):
    files = {"t.xlsx": workbook(Dev=[["hyp"], ["a"]], Test=[["hyp"], ["b"]])}
    with pytest.raises(InputError, match=r"'Dev' or 'Test' could be meant.*--sheet"):
        read("t.xlsx", files)
    assert read("t.xlsx --sheet Test") == {"t": ["b"]}
    with pytest.raises(InputError, match="Did you mean 'Test'"):
        read("t.xlsx --sheet Tset")


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("Prediction,Target,SRC", Columns(("Prediction",), ("Target",), "SRC")),
        ("output,ref1,Ref 2,ref_id", Columns(("output",), ("ref1", "Ref 2"))),
        ("candidate,reference,reference.1", Columns(("candidate",), ("reference", "reference.1"))),
        ("mt,refA,refB,model,seg_id", Columns(("mt",), ("refA", "refB"), None, "model", "seg_id")),
        ("generated_summary,text,gold_summary", Columns(("generated_summary",), ("gold_summary",))),
        ("hyp,input,prompt,id,image_id", Columns(("hyp",), id="id")),
        ("id,image_id,caption", Columns(("caption",), id="image_id")),
    ],
)
def test_usual_names(names, expected):
    assert find_columns(names.split(","), "t") == expected


def test_named_and_nested_columns(read):
    record = {"A": "a", "b": "b", "want": {"text": "r"}, "meta": {"domain": "news"}}
    flags = "--hypothesis-column a --hypothesis-column b --reference-column want.text"
    found = read(f"t.jsonl {flags} --group-by meta.domain", {"t.jsonl": json.dumps(record)})
    assert found == {"A": ["a"], "b": ["b"], "references": [["r"]], "groups": ["news"]}
    files = {"t.csv": "Report\n译文,参考\n甲,乙\n"}
    found = read("t.csv --hypothesis-column 译文 --reference-column 参考", files)
    assert found == {"t": ["甲"], "references": [["乙"]]}


def test_a_reference_that_only_a_late_record_has(read):
    content = '{"hyp": "a", "ref1": "b"}\n' * 150 + '{"hyp": "a", "ref1": "b", "ref2": "c"}'
    assert read("t.jsonl", {"t.jsonl": content})["references"][-2:] == [["b"], ["b", "c"]]


def test_nesting_within_the_limit(read):
    content = '{"hyp": "a", "tree": ' + "[" * 500 + "]" * 500 + "}"
    assert read("t.jsonl", {"t.jsonl": content}) == {"t": ["a"]}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "prediction,output\na,b", "'prediction' or 'output' could be the hypothesis"),
        ("t.csv", "hyp,hyp\na,b", "could be the hypothesis column"),
        ("t.csv", "hyp,reference,target\na,b,c", "Choose with --reference-column"),
        ("t.csv", "text,reference\na,b", "no hypothesis column. Its columns are: 'text', 'ref"),
        ("t.tsv", "a b\tc d\ne f\tg h", "give the table a header row"),
        ("t.csv", "hyp,ref\n", "t.csv is empty"),
        ("t.csv", "hyp,ref\na,b\nc, d,e", "line 3: the row has 3 cells and the header has 2"),
        ("t.csv", "hyp\nyes, sir", "line 2: the row has 2 cells"),
        ("t.csv", 'hyp,ref\na,b\n"c,d\ne,f', "line 3: a cell is badly quoted"),
        ("t.csv", "id,ref,hyp\n1,a,broken\nline", "line 3: 'hyp' is missing"),
        ("t.csv", "id,hyp\n1,a\n,b", "line 3: 'id' is empty"),
        ("t.csv", "hyp\na\n甲".encode("gbk"), "line 3: this is not UTF-8"),
        ("t.jsonl", '{"hyp": "a"}\n{"hyp": null}', "line 2: 'hyp' is missing or null"),
        ("t.jsonl", '{"hyp": NaN}', "line 1: 'hyp' is missing or null"),
        ("t.jsonl", '{"hyp": ["a", "b"]}', "not a text"),
        ("t.jsonl", '{"hyp": "a"}\n\n{"hyp": "b', "line 3: cannot read the JSON"),
        ("t.jsonl", '{"hyp": "a"}\n' * 120 + '{"hyp": "a", "system": "b"}', "line 121: the rec"),
        ("t.json", '[{"hyp": "a"},\n{"hyp": "b"}', "line 2: cannot read the JSON at the end"),
        ("t.json", '{"1": "a", "1": "b"}', "the key '1' is repeated"),
        ("t.json", '{"columns": 1, "data": [[2, 3]]}', "not a text"),
        ("t.json", "[" * 100_000, "nested too deeply"),
        ("t.json", "[" + "1" * 5000 + "]", "cannot read the JSON"),
        ("t.json", "[]", "is empty"),
        ("t.xlsx", "hyp,ref", "cannot be read as a workbook"),
        ("t.xlsx", workbook(), "is empty"),
        ("t.parquet", SAVED["t.parquet"][:-20], "cannot be read as Parquet"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_refusals(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, {name: content})


def test_a_second_system_column_is_not_ignored(opened):
    files = {"t.csv": "model,seed,output\na,1,x\na,2,y\n"}
    with pytest.raises(InputError, match="'model' or 'seed' could be the system column"):
        opened("t.csv --system-column model --system-column seed", files)
