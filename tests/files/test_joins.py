import json

import pytest

from tests import shared
from textgauge import InputError, evaluate
from textgauge.files import lines

REFERENCES = "id,domain,source,reference\n1,news,s1,r1\n2,chat,s2,r2\n3,news,s3,r3\n"


@pytest.fixture(autouse=True)
def small_parts(request, monkeypatch):
    if not request.node.get_closest_marker("shared"):
        monkeypatch.setattr(lines, "PART_SEGMENTS", 2)


def test_files_are_joined_by_id_in_the_first_systems_order(read):
    files = {
        "a.jsonl": '{"id": 3.0, "hyp": "a3"}\n{"id": "1", "hyp": "a1"}\n{"id": 2, "hyp": "a2"}',
        "b.csv": "ID,output\n 2 ,b2\n3,b3\n1,b1\n",
        "c.txt": "c1\nc2\nc3\n",
        "r.csv": REFERENCES,
        "q.json": '{"2": "q2", "1": ["q1", "p1"], "3": []}',
    }
    assert read("a.jsonl b.csv c.txt -r r.csv --group-by Domain --documents source", files) == {
        **{name: [f"{name}{number}" for number in (3, 1, 2)] for name in "abc"},
        "references": [["r3"], ["r1"], ["r2"]],
        "sources": ["s3", "s1", "s2"],
        "ids": ["3", "1", "2"],
        "groups": ["news", "news", "chat"],
        "documents": ["s3", "s1", "s2"],
    }
    found = read("a.jsonl -r r.csv -r q.json")
    assert found["references"] == [["r3"], ["r1", "q1", "p1"], ["r2", "q2"]]


def test_one_table_of_several_systems_is_one_set(read):
    files = {"t.csv": "system,id,hyp,ref\nA,x,a1,r1\nB,y,b2,r2\nB ,x,b1,r1\nA,y,a2,r2\n"}
    expected = {"A": ["a1", "a2"], "B": ["b1", "b2"], "references": [["r1"], ["r2"]]}
    assert read("t.csv", files) == expected | {"ids": ["x", "y"]}
    assert read("t.csv -r t.csv") == expected | {"ids": ["x", "y"]}
    files = {"t.csv": "model,id,hyp,ref\nA,1,a1,r1\nB,2,b1,r1\nA,3,a2,r2\nB,4,b2,r2\n"}
    assert read("t.csv", files) == expected
    assert list(read("t.csv u.csv", {"u.csv": "system,hyp,ref\nA,a,r1\nA,b,r2"}))[:3] == [
        *("t/A", "B", "u/A")
    ]


@pytest.mark.parametrize("last", ["B,1,b,other\n", "B,1,b,r\nB,2,b,r\n"])
def test_systems_that_differ_are_sets_of_their_own(opened, last):
    sets = opened("t.csv", {"t.csv": "system,id,hyp,ref\nA,1,a,r\n" + last})
    first, second = (next(iter(parts)) for parts in sets)
    assert (list(first.systems), list(second.systems)) == (["A"], ["B"])
    assert "A and B differ" in first.warnings[0]


def test_labels_and_sources_from_text_files(read):
    files = {"h": "a\nb\n\n\n", "r": "x\ny\nz", "s": "1\n2\n3\n", "g": "Cafe\u0301\n Café\n\n"}
    assert read("h -r r -s s --group-by g", files) == {
        "h": ["a", "b", ""],
        "references": [["x"], ["y"], ["z"]],
        "sources": ["1", "2", "3"],
        "groups": ["Café", "Café", "(none)"],
    }


def test_labels_that_look_alike_get_a_warning(read):
    found = read("t.csv --group-by d", {"t.csv": "hyp,d\na,news\nb,News.\nc,chat"})
    assert "different groups: 'news' and 'News.'." in found["warnings"][0]


def test_coco_results_may_cover_some_of_the_images(read):
    captions = [(9, "a dog"), (4, "a tram"), (9, "the dog"), (5, "a kite")]
    annotations = [{"id": k, "image_id": i, "caption": c} for k, (i, c) in enumerate(captions)]
    files = {
        "annotations.json": json.dumps({"images": [{"id": 9}], "annotations": annotations}),
        "results.json": '[{"image_id": 4, "caption": "tram"}, {"image_id": 9, "caption": "dog"}]',
        "other.csv": "id,image_id,prediction\n0,9,hound\n1,4,train",
    }
    found = read("results.json other.csv -r annotations.json", files)
    assert found["references"] == [["a tram"], ["a dog", "the dog"]]
    assert found["other"] == ["train", "hound"]
    assert (
        found["warnings"][0]
        == "results.json lacks 1 id of annotations.json: '5'. They are left out."
    )


# Each caption's own id is the id of the other image.
CAPTIONS = json.dumps(
    {
        "annotations": [
            {"id": 2, "image_id": 1, "caption": "a dog"},
            {"id": 1, "image_id": 2, "caption": "a tram"},
            {"id": 3, "image_id": 1, "caption": "the dog"},
        ]
    }
)


@pytest.mark.parametrize(
    ("name", "content"),
    [("h.json", '{"1": ["dog"], "2": ["tram"]}'), ("h.csv", "id,prediction\n1,dog\n2,tram")],
)
def test_a_results_id_is_an_image_and_not_a_captions_number(read, name, content):
    found = read(f"{name} -r a.json", {name: content, "a.json": CAPTIONS})
    assert found["references"] == [["a dog", "the dog"], ["a tram"]]


@pytest.mark.parametrize(
    ("words", "ids", "message"),
    [
        ("h.json -r a.json", [1, 2, 1], "repeated, in record 1 and record 3"),
        ("h.json -r a.json", ["1.jpg"], r"is in a.json \('1', '2'\)"),
        ("a.json -r h.json", [1, 2], "holds the annotations, it goes after -r"),
    ],
)
def test_slips_with_coco_files(read, words, ids, message):
    results = json.dumps([{"image_id": id_, "caption": "x"} for id_ in ids])
    with pytest.raises(InputError, match=message):
        read(words, {"h.json": results, "a.json": CAPTIONS})


@pytest.mark.parametrize(
    "header", ["编号,模型", "编号,系统名称", "編號,系統", "번호,모델명", "번호,시스템 이름"]
)
def test_chinese_and_korean_headers_name_ids_and_systems(read, header):
    files = {
        "h.csv": f"评测结果,,\n{header},摘要\n1,A,a1\n2,A,a2\n2,B,b2\n1,B,b1",
        "r.csv": f"{header.split(',')[0]},参考\n2,r2\n1,r1",
    }
    found = read("h.csv -r r.csv --hypothesis-column 摘要 --reference-column 参考", files)
    assert (found["A"], found["B"]) == (["a1", "a2"], ["b1", "b2"])
    assert found["references"] == [["r1"], ["r2"]]


def test_a_row_of_group_names_with_usual_names_is_not_the_header(read):
    files = {"h.csv": "编号,参考,模型,\n,人工,甲,乙\n1,r,a,b"}
    found = read("h.csv --hypothesis-column 甲 --reference-column 人工", files)
    assert (found["h"], found["references"]) == (["a"], [["r"]])


def test_a_table_named_as_text_says_how_to_read_it(read):
    files = {"h.txt": "评测\t\r\n摘要\t参考\r\n甲\t乙\r\n".encode("utf-16")}
    words = "h.txt --encoding utf-16 --hypothesis-column 摘要 --reference-column 参考"
    with pytest.raises(InputError, match=r"one segment a line.*--input-format h.txt=csv"):
        read(words, files)
    assert read(f"{words} --input-format h.txt=csv")["references"] == [["乙"]]


def test_ids_that_one_side_lacks_can_be_skipped(read):
    files = {"h.csv": "id,hyp\n1,a\n4,b\n2,c", "r.csv": REFERENCES}
    found = read("h.csv -r r.csv --missing skip", files)
    assert found["references"] == [["r1"], [], ["r2"]]
    assert found["warnings"] == [
        "r.csv lacks 1 id of h.csv: '4'.",
        "h.csv lacks 1 id of r.csv: '3'. They are left out.",
    ]


def test_flags_that_change_the_join(read):
    files = {"h.csv": "key,id,hyp,ref\n2,1,a,x\n1,2,b,x", "r.csv": "id,ref\n1,p\n2,q\n1,r"}
    found = read("h.csv -r r.csv --gather-references --id-column key", files)
    assert found["references"] == [["q"], ["p", "r"]]
    assert found["warnings"] == ["The references are those of -r, and not the ones in h.csv."]
    found = read("h.csv -r r.csv --id-column none", {"r.csv": "id,ref\n2,q\n1,p"})
    assert found["references"] == [["q"], ["p"]]


@pytest.mark.parametrize(
    ("words", "content", "message"),
    [
        ("-r r.csv", "id,hyp\n1,a\n2,b", "h.csv lacks 1 id of r.csv: '3'. .* --missing skip"),
        ("-r r.csv", "id,hyp\n1,a\n2,b\n3,c\n9,d", "r.csv lacks 1 id of h.csv: '9'"),
        ("-r r.csv --missing skip", "id,hyp\nx,a", r"No id of h.csv \('x'\) is in r.csv \('1', "),
        ("", "id,hyp\n1,a\n2,b\n1,c", "the id '1' is repeated, in line 2 and line 4"),
        ("-r twice.csv", "id,hyp\n1,a", "twice.csv: the id '1' is repeated.*--gather-references"),
        ("-r r.txt", "hyp,x\na,1", "h.csv has 1 row and r.txt has 3 lines"),
        ("-r r.txt", "system,hyp\nA,a\nA,b\nA,c\nB,d", "the system 'B' of h.csv has 1 row"),
        ("-r r.txt", "id,hyp\n2,a\n0,b\n1,c", "look like line numbers, but are out of order"),
        ("-r r.txt", "sys,id,hyp\nA,x,a\nA,y,a\nA,z,a\nB,y,b\nB,x,b\nB,z,b", "in another order"),
        ("--group-by domian", "hyp,domain\na,b", "Did you mean 'domain'"),
        ("r.txt --group-by domain", "hyp,domain\na,b", "r.txt has no column 'domain'"),
        ("--reference-column gold", "hyp,ref\na,b", "Unknown reference column 'gold'"),
        ("-r h.csv", "hyp,x\na,b", "h.csv has no reference column"),
    ],
)
def test_refusals(read, words, content, message):
    files = {"r.csv": REFERENCES, "r.txt": "a\nb\nc\n", "twice.csv": "id,ref\n1,a\n1,b"}
    with pytest.raises(InputError, match=message):
        read(f"h.csv {words}", files | {"h.csv": content})


@pytest.mark.shared
@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["bagel", "realsumm", "thumb-coco-a", "sci-news-ko", "topical-chat"]
)
def test_published_sets_are_read_as_they_are(textgauge, name):
    path = next((shared.DATA / name).glob("data.jsonl*"))
    systems = json.loads(textgauge("score", path, "-m", "rouge1", "-f", "json")[1])["systems"]
    records = shared.records(name)
    assert set(systems) == {record.get("system", "data") for record in records}
    for system, results in systems.items():
        own = [
            (r["hypothesis"], r["references"]) for r in records if r.get("system", "data") == system
        ]
        expected = evaluate(*zip(*own, strict=True), "rouge1")["rouge1"].score
        assert results["rouge1"]["score"] == pytest.approx(expected)


@pytest.mark.shared
@pytest.mark.slow
def test_coco_files_give_the_published_counts(textgauge):
    folder = shared.DATA / "coco-fakecap"
    words = folder / "results.json", "-r", folder / "annotations.json", "-mbleu:tokenizer=none"
    [results] = json.loads(textgauge("score", *words, "-fjson")[1])["systems"].values()
    details = results["bleu:tokenizer=none"]["details"]
    assert (details["matches"], details["reference_length"]) == ([5732, 2510, 1043, 423], 9855)
