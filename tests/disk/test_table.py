"""A table is read as people save it."""

import pytest

from filmstrip import InputError
from filmstrip.disk.table import read_table

TITLES = [
    '"Ratings, spring 2026",,',
    "Ratings, spring 2026",
    "Ratings;spring;2026;final;v2",
    "Exported by,Ann,on,Monday",
    "Photo,spring",
    "Photo",
    '"Two\nlines, and more",,\n,,\n',
    "# columns, file, rating, series, and more",
    "sep=;",
]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("title", TITLES)
def test_no_title_is_taken_for_the_header(tmp_path, title, delimiter):
    body = "#,File,rating,kind\n1,a.jpg,1,photo\n".replace(",", delimiter)
    (tmp_path / "t.csv").write_text(f"{title}\n{body}")
    [row] = read_table(tmp_path / "t.csv", {}).rows_with("file", "rating")
    assert (row.text("file"), row.number("rating")) == ("a.jpg", 1)
    assert row.place.endswith(f"line {title.count(chr(10)) + 3}")


def test_a_table_with_no_header_is_refused(tmp_path):
    (tmp_path / "t.csv").write_text("a.jpg,1\nb.jpg,0\n")
    with pytest.raises(InputError, match="names no column file or rating"):
        read_table(tmp_path / "t.csv", {}).rows_with("file", "rating")
