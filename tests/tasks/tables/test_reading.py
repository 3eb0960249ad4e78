import gzip
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from halvard_tasks.contract import TaskError
from halvard_tasks.tables import Schema, find_column, read_table

CLEAN = "city,price,day\nKöln,1234.5,2024-02-01\nGraz,-0.25,2024-02-13\nBern,,2024-03-01\n"
DAYS = [datetime(2024, 2, 1), datetime(2024, 2, 13), datetime(2024, 3, 1)]
TRUTH = {"city": ["Köln", "Graz", "Bern"], "price": [1234.5, -0.25, None], "day": DAYS}


def read(folder: Path, content: str | bytes, *expected: str, schema: Schema | None = None) -> Any:
    (folder / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(folder / "t.csv", expected, schema)


def values(frame: Any) -> dict[str, list[Any]]:
    return {name: [None if pd.isna(cell) else cell for cell in column] for name, column in frame.items()}


@pytest.mark.parametrize("expected", [[], ["PRICE"]])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode("cp1252"),
        "Price\n\n" + CLEAN,
        "Prices,,\n,,\n" + CLEAN + ",,\n\n",
        "sep=|\n" + CLEAN.replace(",", "|"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace(",", ", ").replace("Graz", '"Graz"'),
        CLEAN.replace("Graz", "city,price,day\nGraz"),
        CLEAN + "Total,1234.25,\n",
        "city;price;day\nKöln;1.234,5;01.02.2024\nGraz;-0,25;13.02.2024\nBern;#N/A;01.03.2024\n",
        "city;price;day\nKöln;1234,5;01/02/2024\nGraz;-0,25;13/02/2024\nBern;;01/03/2024\n",
        'city,price,day\nKöln,"$1,234.50",2/1/24\nGraz,($0.25),2/13/24\nBern,inf,3/1/24\n',
        'city,price,day\nKöln,1 234.5,1 Feb 2024\nGraz,0.25-,"Tue, February 13th, 2024"\nBern,NA,Mar 2024\n',
    ],
)
def test_however_it_is_saved_it_is_the_same_table(tmp_path: Path, content: str | bytes, expected: list[str]) -> None:
    assert values(read(tmp_path, content, *expected)) == TRUTH


def test_parquet_and_gzip(tmp_path: Path) -> None:
    pd.DataFrame(TRUTH, index=[5, 1, 9]).to_parquet(tmp_path / "t.parquet")
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    assert values(read_table(tmp_path / "t.parquet")) == values(read_table(tmp_path / "t.csv.gz")) == TRUTH


def test_a_workbook_gives_the_sheet_with_the_expected_column(tmp_path: Path) -> None:
    book = openpyxl.Workbook()
    book.active.append(["Read me", "first"])
    sheet = book.create_sheet("2024")
    for row in (["Prices"], [], list(TRUTH), *zip(*TRUTH.values(), strict=True)):
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    assert values(read_table(tmp_path / "t.xlsx", ["price"])) == TRUTH

    book.copy_worksheet(sheet).title = "2025"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(TaskError, match="each of the sheets 2024, 2025"):
        read_table(tmp_path / "t.xlsx", ["price"])


def test_labels_and_codes_survive(tmp_path: Path) -> None:
    frame = read(tmp_path, "a,b,c,d\nNA,01,NA,12345678901234567890\nNone,10,EU,2\nNA,7,,3\n")
    assert values(frame) == {
        "a": ["NA", "None", "NA"],
        "b": ["01", "10", "7"],
        "c": ["NA", "EU", None],
        "d": ["12345678901234567890", "2", "3"],
    }


def test_a_cell_that_no_sample_meets_still_counts(tmp_path: Path) -> None:
    rows = [f"{row},{row}.5,{row},{row}" for row in range(3000)]
    rows[1234] = "007,NA,0.5,oops"
    assert read(tmp_path, "\n".join(["a,b,c,d", *rows])).fillna(-1).iloc[1234].tolist() == ["007", -1, 0.5, "oops"]


def test_every_column_gets_a_name_of_its_own_and_short_rows_are_filled(tmp_path: Path) -> None:
    frame = read(tmp_path, ",a,a,a_2\nx,y,z,w\nx,y\n")
    assert values(frame) == {"column_1": ["x", "x"], "a": ["y", "y"], "a_3": ["z", None], "a_2": ["w", None]}


def test_rows_of_units_and_totals_go_with_a_note(tmp_path: Path) -> None:
    frame = read(tmp_path, "who,a,b\n,kg,-\nx,1,2\ny,3,4\nTotal,4,6\n")
    assert values(frame) == {"who": ["x", "y"], "a": [1, 3], "b": [2, 4]}
    assert len(Schema.infer(frame).notes) == 2
    assert len(read(tmp_path, "who,a\nTotal,1\nx,3\nTotal,4\n")) == 3


def test_clocks_and_zones(tmp_path: Path) -> None:
    frame = read(tmp_path, "a,b\n2024-02-01T10:00:00+01:00,2/13/2024 3:05 PM\n2024-02-01T10:00:00Z,2/14/2024\n")
    assert values(frame) == {
        "a": [datetime(2024, 2, 1, 9), datetime(2024, 2, 1, 10)],
        "b": [datetime(2024, 2, 13, 15, 5), datetime(2024, 2, 14)],
    }


@pytest.mark.parametrize(
    ("open_cell", "settled_cell", "meaning", "doubt"),
    [
        ("01/02/2024", "13/02/2024", datetime(2024, 2, 1), "2024-01-02 or 2024-02-01"),
        ("01/02/2024", "02/13/2024", datetime(2024, 1, 2), "2024-01-02 or 2024-02-01"),
        ("1.024", "2,5", 1024, "a fraction or 1024"),
        ("1,024", "2,5", 1.024, "a fraction or 1024"),
    ],
)
def test_what_could_mean_two_things_is_refused_or_read_as_in_training(
    tmp_path: Path, open_cell: str, settled_cell: str, meaning: object, doubt: str
) -> None:
    content = f"a;b\n{open_cell};x\n"
    with pytest.raises(TaskError, match=doubt):
        read(tmp_path, content, "a")
    frame = read(tmp_path, content, "b")
    with pytest.raises(TaskError, match=f"{doubt}.*ignore"):
        Schema.infer(frame)
    assert list(Schema.infer(frame.drop(columns="a")).kinds) == ["b"]

    schema = Schema.infer(read(tmp_path, f"{content}{settled_cell};y\n"))
    assert read(tmp_path, content, schema=schema)["a"][0] == meaning


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "has no header"),
        (b"a,b\n", "no rows"),
        (b"a,b", "no rows"),
        (b"a,b\n1,2\n1,2,3\n", "line 3 has 3 cells"),
        (b'a,b\n1,2\n3,"x\n5,6\n', "line 3.*close each quote"),
        (b"a,b\n1,\x00\x01", "is not text"),
        (b"PK\x03\x04torn", "cannot be opened as a workbook"),
        (b"PAR1torn", "cannot be read"),
    ],
)
def test_a_broken_file_is_refused_with_the_cause(tmp_path: Path, content: bytes, cause: str) -> None:
    with pytest.raises(TaskError, match=cause):
        read(tmp_path, content, "a")


def test_finding_a_column() -> None:
    frame = pd.DataFrame(columns=["Sale Price", "x", "X"])
    assert [find_column(frame, name, "target") for name in ("sale_price", "X")] == ["Sale Price", "X"]
    with pytest.raises(
        TaskError, match=r"target: there is no column 'Sale Prize'. Did you mean 'Sale Price'.*'x', 'X'"
    ):
        find_column(frame, "Sale Prize", "target")


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    rows=st.lists(
        st.tuples(
            st.floats(allow_infinity=False),
            st.integers(-(10**15), 10**15),
            st.text('ab ,;"\né\t|1', max_size=8).map(lambda text: f"w{text}".strip()),
            st.datetimes(datetime(1900, 1, 1), datetime(2100, 1, 1)),
        ),
        max_size=6,
    ),
    marks=st.sampled_from([",.", ";,", ";.", "\t.", "\t,", "|.", ",,"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    stamp=st.sampled_from(["%Y-%m-%d %H:%M:%S.%f", "%d/%m/%Y %H:%M:%S.%f", "%m/%d/%Y %I:%M:%S.%f %p"]),
    title=st.sampled_from(["", "A title\n\n"]),
)
def test_a_saved_table_comes_back(
    tmp_path_factory: pytest.TempPathFactory, rows: list[Any], marks: str, encoding: str, stamp: str, title: str
) -> None:
    frame = pd.DataFrame([*rows, (0.5, 1, "w", datetime(2024, 1, 31))], columns=["x", "n", "word", "at"])
    text = title + frame.to_csv(index=False, sep=marks[0], decimal=marks[1], date_format=stamp)
    found = read(tmp_path_factory.getbasetemp(), text.encode(encoding), "x")
    assert values(found) == values(frame)
    assert found["x"].dtype == np.float64


def test_a_total_is_found_above_footnotes(tmp_path: Path) -> None:
    frame = read(tmp_path, "who,a,b\nx,1,2\ny,3,4\nTotal,4,6\n\nSource: the ledger,,\n* Provisional,,\n")
    assert values(frame) == {"who": ["x", "y"], "a": [1, 3], "b": [2, 4]}
    assert len(read(tmp_path, "who,a\nx,1\ny,2\nTotal,3\nShell,4\n")) == 4
