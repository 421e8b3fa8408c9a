import pytest

from textgauge.tables import Table


@pytest.mark.parametrize(
    ("cell", "written"),
    [
        ("google--flan-t5---2", "google-{}-flan-t5-{}-{}-2"),
        ("-1.99 [-2.89, -1.04]", "$-$1.99 {[}$-$2.89, $-$1.04{]}"),
        ("1e-05", "1e-05"),
        ('?`"a"', r"?\textasciigrave{}\texttt{\char34}a\texttt{\char34}"),
    ],
)
def test_latex_sets_a_cell_as_it_reads(cell, written):
    assert rf"{written} \\" in Table(["x"], [[cell]]).latex().splitlines()
