import json

import pytest

from longline.extract.table_header import column_names, find_header
from tests.support import files

SHIPS = "远帆,V01,东港,加急\n海燕,V02,西港,普通\n白鹭,V03,南港,普通"
WORDS = "Ann,pilot,east,day\nBo,clerk,west,night\nCy,guard,south,late"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (f"船名,航次,,备注\n{SHIPS}", "船名|航次|column 3|备注"),
        (f"船舶,航次,,\n{SHIPS}", "船舶|航次|column 3|column 4"),
        (f"船期表,,,\n单位：调度室,,日期：,2024-03-05\n,航次,港区,等级\n{SHIPS}", "column 1|航次|港区|等级"),
        (f"Exported,2024-03-05,,\nBy,Ann,,\nship,voyage,port,rank\n{SHIPS}", "ship|voyage|port|rank"),
        (f"Roster,Harbour Office,,\nwho,role,gate,shift\n{WORDS}", "who|role|gate|shift"),
        (f"who,,gate,shift\n{WORDS}", "who|column 2|gate|shift"),
        ("Date:,2024-03-05\nship,tons\nDawn,800\nEgret,950", "ship|tons"),
        ("Printed,2024-03-05\nship,tons\nDawn,800\nEgret,950", "ship|tons"),
        ("Dept,Ops,\ncol1,col2,col3\nV1,V7,east\nV2,V8,west", "col1|col2|col3"),
        (",tons\nDawn,800\nEgret,950", "column 1|tons"),
        (",2022,2023\nEast,5,6\nWest,7,8", "column 1|2022|2023"),
        ("Depths,,\nberth,1,2\nEast,5,6\nWest,7,8", "berth|1|2"),
        ("ship,tons,flag\nDawn,,\nEgret,,\nGull,5,", "ship|tons|flag"),
        ("港区,吞吐量,,备注\n,进口,出口,\n东港,5,6,好\n西港,7,8,好", "港区|吞吐量 进口|吞吐量 出口|备注"),
        ("Unit,unit,Unit 2,,column 4\na,b,c,d,e", "Unit|unit 3|Unit 2|column 4 2|column 4"),
        ("ship\nDawn\nEgret", "ship"),
    ],
)
def test_the_header_is_found_and_each_column_gets_its_own_name(text, names):
    rows = [line.split(",") for line in text.split("\n")]
    start, end = find_header(rows)
    assert "|".join(column_names(rows[start:end], len(rows[start]))) == names


def added(harbour, tmp_path, name, text):
    summary = harbour.add("ports", files.write_all(tmp_path, {name: text}) / name, rows=True)
    assert not summary.failures
    return [row["fields"] for row in harbour.documents("ports")]


def test_columns_of_one_name_are_both_fields(harbour, tmp_path):
    fields = added(harbour, tmp_path, "a.csv", "编号,名称,单价,单位,数量,单位\n1,缆绳,80,元,12,根\n")
    assert fields == [{"单价": 80, "单位": "元", "数量": 12, "单位_2": "根"}]


def test_a_header_that_stops_early_loses_no_row(harbour, tmp_path):
    fields = added(harbour, tmp_path, "a.csv", f"船名,航次,港区\n{SHIPS}\n")
    assert len(fields) == 3 and {"船名": "远帆", "航次": "V01", "港区": "东港", "column_4": "加急"} in fields


@pytest.mark.parametrize("column", ["details", "title", "author", "source"])
def test_the_end_of_a_long_value_is_found(harbour, tmp_path, column):
    row = {"id": 1, "text": "Short.", column: "Hull is sound. " * 3000 + "Rudder is cracked."}
    added(harbour, tmp_path, "a.jsonl", json.dumps(row))
    assert harbour.found("rudder")
