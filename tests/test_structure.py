import random

import pytest

from longline.structure import (
    Cell,
    FlatText,
    Heading,
    ListItem,
    Merge,
    Paragraph,
    Place,
    Table,
    elements_of,
    flatten,
)
from longline.structure.editing import joined, realigned, split_marks

TARIFF = Table.of_cells(
    [
        [Cell("箱型", rows=2), Cell("费率", columns=2)],
        [Cell("进口"), Cell("出口")],
        [Cell("20英尺"), Cell("490"), Cell("470")],
        [Cell("40英尺"), Cell(""), Cell("710")],
    ],
    "装卸费",
)
ELEMENTS = [
    Place("1"),
    Heading("收费", 2, "fees"),
    Paragraph("自即日起\n执行。"),
    ListItem("申报", "第三条"),
    ListItem("靠泊", "2.", 1),
    Place("2"),
    TARIFF,
    Paragraph("特此通知。"),
]


def test_merged_cells_are_filled_in_and_header_rows_joined():
    assert TARIFF.headers() == ["箱型", "费率 进口", "费率 出口"]
    assert TARIFF.grid()[TARIFF.header_rows :] == [["20英尺", "490", "470"], ["40英尺", "", "710"]]
    assert Table.of_cells(TARIFF.cells(), TARIFF.caption) == TARIFF


def test_a_first_row_that_spans_the_table_is_its_caption():
    table = Table.of_cells(
        [[Cell("船期", columns=2)], [Cell("船名"), Cell("航次")], [Cell("远帆"), Cell("01E")]]
    )
    assert (table.caption, table.headers()) == ("船期", ["船名", "航次"])


@pytest.mark.parametrize(
    "rows",
    [
        [[Cell("远帆"), Cell("490")], [Cell("海燕"), Cell("710")]],
        [[Cell("船名", is_header=True), Cell("远帆")], [Cell("航次", is_header=True), Cell("01E")]],
    ],
)
def test_a_table_of_figures_or_of_labelled_rows_has_no_header(rows):
    assert Table.of_cells(rows).header_rows == 0


def test_the_text_holds_a_cited_number_but_not_a_plain_one():
    text = flatten(ELEMENTS).text
    assert "第三条 申报\n\n靠泊" in text and "40英尺\t\t710" in text


def test_elements_come_back_from_their_stored_form():
    again = elements_of(*flatten(ELEMENTS))
    assert again[:6] == ELEMENTS[:6] and again[7:] == ELEMENTS[7:]
    assert (again[6].grid(), again[6].headers(), again[6].caption) == (
        TARIFF.grid(),
        TARIFF.headers(),
        "装卸费",
    )


def test_a_blank_row_is_dropped_and_a_merge_over_it_shrinks():
    [table] = elements_of(*flatten([Table([["东港", "1"], ["", ""], ["", "2"]], 0, [Merge(0, 0, 3, 1)])]))
    assert table.grid() == [["东港", "1"], ["东港", "2"]]


@pytest.mark.parametrize("seed", range(20))
def test_a_text_that_is_cut_anywhere_joins_with_its_marks(seed):
    whole = flatten(ELEMENTS[1:5] + ELEMENTS[6:])
    starts = [0, *sorted(random.Random(seed).sample(range(1, len(whole.text)), 4))]
    texts = [whole.text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
    pieces = [
        FlatText(text, marks, []) for text, marks in zip(texts, split_marks(whole.marks, starts), strict=True)
    ]
    assert joined(pieces) == whole


def test_marks_and_pages_follow_an_edit():
    old = flatten(ELEMENTS)
    text = old.text.replace("自即日起\n执行。\n\n", "").replace("490", "四百九十").replace("收费", "港口收费")
    elements = elements_of(*realigned(old, text))
    assert elements[:5] == [Place("1"), Heading("港口收费", 2, "fees"), *ELEMENTS[3:6]]
    assert (
        elements[5].grid()[2] == ["20英尺", "四百九十", "470"] and elements[5].headers() == TARIFF.headers()
    )
