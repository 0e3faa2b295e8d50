import gzip

import pytest

from pagetag import PagetagError
from pagetag.data.sources import read_sources


def test_a_folder_is_read_in_sorted_order(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "b.HTM").write_bytes(b"<p>b")
    (tmp_path / "a" / "z.html.gz").write_bytes(gzip.compress(b"<p>z"))
    (tmp_path / "style.css").write_bytes(b"p {}")
    assert [page.content for page in read_sources([str(tmp_path)])] == [b"<p>z", b"<p>b"]


def test_a_missing_path_is_an_error_line_among_others_and_fatal_alone(tmp_path, examples):
    missing = str(tmp_path / "missing.html")
    error, page = read_sources([missing, str(examples / "pages/shop.example/01.html")])
    assert error.source == missing and "no such file" in error.error.lower()
    assert page.site == "shop.example"
    with pytest.raises(PagetagError, match="missing.html: no such file"):
        list(read_sources([missing]))
