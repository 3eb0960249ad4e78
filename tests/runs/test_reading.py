"""Properties of the CSV and number readers."""

import csv
import io
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from halvard.cli.exports import as_cell
from halvard_trial import csv_file, csv_numbers

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
awkward = st.text(st.sampled_from("ab1 ,;\t|\"'\n=-+@é"), max_size=8)
finite = st.floats(allow_nan=False, allow_infinity=False)


@seeded
@given(
    st.lists(st.tuples(awkward, awkward), max_size=5),
    st.sampled_from(csv_file.SEPARATORS),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_what_a_csv_writer_wrote_is_read_back(rows, separator, encoding):
    csv.writer(file := io.StringIO(), delimiter=separator).writerows([["My runs"], ["x", "y"], *rows])
    table = csv_file.parse(csv_file.decode(file.getvalue().encode(encoding)), {"x", "y"}.__contains__)
    assert table.columns == ["x", "y"]
    assert [row.cells for row in table.rows] == [cells for row in rows if any(cells := [c.strip() for c in row])]


@seeded
@given(st.binary(max_size=40) | awkward.map(str.encode) | awkward.map("sep={}\nx".format).map(str.encode))
def test_any_bytes_give_a_rectangle_or_a_refusal(content):
    with suppress(csv_file.TableError):
        table = csv_file.parse(csv_file.decode(content), str.isalpha)
        assert all(len(row.cells) == len(table.columns) for row in table.rows)


@seeded
@given(finite, st.sampled_from(["{!r}", "{:,}", "{:.17E}"]), st.sampled_from([".,", ",.", ", ", ".'"]))
def test_a_number_is_read_exactly_in_any_locale_or_refused_if_that_is_unknown(value, form, marks):
    cell = form.format(value).translate(str.maketrans(".,", marks))
    assert csv_numbers.number(cell, marks[0]) == value
    with suppress(csv_numbers.AmbiguousNumberError):
        assert csv_numbers.number(cell, None) == value


@seeded
@given(awkward, st.sampled_from(",;\t"))
def test_no_exported_text_is_a_formula_whatever_separator_opens_it(text, separator):
    csv.writer(file := io.StringIO()).writerow(["0", as_cell(text), "0"])
    cells = [cell for row in csv.reader(io.StringIO(file.getvalue()), delimiter=separator) for cell in row]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
