from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from longline.extract.sheets.values import Display

ACCOUNTS = '_ "¥"* #,##0.00_ ;_ "¥"* \\-#,##0.00_ ;_ "¥"* "-"??_ ;_ @_ '


@pytest.mark.parametrize(
    ("code", "value", "shown"),
    [
        ("0.0%", 0.125, "12.5%"),
        ("0%", 0.285, "29%"),
        ("#,##0.00", 1200.5, "1,200.50"),
        ("0.00", 2.675, "2.68"),
        ("0", 2.5, "3"),
        ("0.00", -0.001, "0.00"),
        ("0", 123456789012345, "123456789012345"),
        ("0.00_);[Red]\\(0.00\\)", -3, "(3.00)"),
        ("[$€-407]#,##0", -1500, "-€1,500"),
        (ACCOUNTS, 1200.5, "¥1,200.50"),
        (ACCOUNTS, -8, "¥-8.00"),
        (ACCOUNTS, 0, "¥-"),
        ("000", 7, "007"),
        ("0000-00000000", 57455500123, "0574-55500123"),
        ('"No."0000', 12, "No.0012"),
        ("#.##", 0.5, ".5"),
        ("0.0#", 3, "3.0"),
        ('0.0,,"M"', 12_340_000, "12.3M"),
        ('0\\.0,"万"', 123_456, "12.3万"),
        ('0"."0000"万"', 123_456, "12.3456万"),
        ('General"吨"', 12.5, "12.5吨"),
        ('0.00"m"', 12.5, "12.50m"),
        ('[>=1000]0.0,"k";0', 2500, "2.5k"),
        ('[>=1000]0.0,"k";0', 25, "25"),
        ('[=1]"是";[=0]"否"', 0, "否"),
        ("0.00E+00", 12345, "1.23E+04"),
        ("##0.0E+0", 12345, "12.3E+3"),
        ("# ?/?", 1.5, "1 1/2"),
        ("# ?/8", 0.25, "2/8"),
        ("[DBNum2][$-804]General", 100_305, "壹拾万零叁佰零伍"),
        ("[DBNum1]General", 12, "十二"),
        ('yyyy"年"m"月"d"日";@', 45356, "2024年3月5日"),
        ("yyyy年m月d日 aaaa", date(2024, 3, 5), "2024年3月5日 星期二"),
        ('[DBNum1][$-804]yyyy"年"m"月"d"日"', 45376, "二〇二四年三月二十五日"),
        ("[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", 45356, "Tuesday, March 05, 2024"),
        ("mm-dd hh:mm", 45356 + 14.5 / 24, "03-05 14:30"),
        ("DD/MM/YYYY", 45356, "05/03/2024"),
        ("d-mmm-yy", 45356, "5-Mar-24"),
        ("h:mm AM/PM", 0.75, "6:00 PM"),
        ("mm:ss.0", 61.5 / 86400, "01:01.5"),
        ("[h]:mm", timedelta(hours=36, minutes=5), "36:05"),
        ("yyyy-mm-dd", 1, "1900-01-01"),
        ("yyyy-mm-dd", 20240305, "20240305"),
        ("0.00", "text  in a cell", "text in a cell"),
    ],
)
def test_a_value_is_written_as_its_format_shows_it(code, value, shown):
    assert Display().by(code)(value) == shown


@given(
    st.lists(st.sampled_from([*'0#?.,%/ ;"\\_*@[]ymdhs19', "E+", "[h]", "[<0]", "[DBNum1]", "General"])).map(
        "".join
    ),
    st.floats(),
)
def test_any_format_writes_any_number(code, number):
    assert isinstance(Display().by(code)(number), str)
