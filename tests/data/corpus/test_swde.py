import pytest

from pagetag import PagetagError
from pagetag.data.config import load_config
from pagetag.data.corpus import read_corpora
from pagetag.data.corpus.swde import read_swde, swde_sites


@pytest.fixture
def vertical(tmp_path):
    (tmp_path / "groundtruth/book").mkdir(parents=True)
    for site in ("heron", "mill-brook"):
        (tmp_path / f"book/book-{site}(2)").mkdir(parents=True)
        for page in ("0000", "0001"):
            (tmp_path / f"book/book-{site}(2)/{page}.htm").write_text("<p>x")
        truth = "\ufeffbook\r\n2\r\n0000\t2\t: A &amp; B\tC\r\n0001\t0\t<NULL>\r\n"
        (tmp_path / f"groundtruth/book/book-{site}-isbn_13.txt").write_bytes(truth.encode())
    return tmp_path / "book"


def test_a_vertical_or_one_site(vertical):
    pages = read_corpora([vertical], load_config("book"))
    assert [page.site for page in pages] == ["heron", "heron", "mill-brook", "mill-brook"]
    assert [page.fields for page in pages[:2]] == [{"isbn": ["A & B", "C"]}, {"isbn": []}]
    assert read_corpora([vertical / "book-heron(2)"], load_config("book")) == pages[:2]


def test_damaged_or_missing_groundtruth_is_named(vertical):
    truth = vertical.parent / "groundtruth/book/book-heron-isbn_13.txt"
    truth.write_text("book\n2\n0000\t2\tonly one\n")
    with pytest.raises(PagetagError, match="isbn_13.txt, line 3"):
        read_corpora([vertical])
    truth.unlink()
    with pytest.raises(PagetagError, match="labels are missing"):
        read_corpora([vertical])


def test_the_layout_gives_what_the_scorer_is_given(swde):
    for name in ("camera", "auto", "job", "movie", "nbaplayer", "restaurant", "university"):
        assert read_swde(swde_sites(swde / name)) == read_corpora([swde / name / "labels.jsonl"])
