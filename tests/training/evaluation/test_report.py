from lxml import html

from pagetag.data.config import load_config
from pagetag.training.evaluation.figures import add_up
from pagetag.training.evaluation.report import write_report


def report(folder, outcomes):
    write_report(folder / "report.html", "title", add_up(outcomes, load_config("book")), outcomes)
    return html.parse(folder / "report.html").getroot()


def test_an_error_is_painted_in_its_text(outcomes, tmp_path):
    page = '<p>出版：<b data-is="publisher">北京：青禾</b>出版社，2013</p>'
    root = report(tmp_path, outcomes(("a", page, {"publisher": ["青禾出版社"]})))
    [quote] = root.iter("blockquote")
    assert quote.text_content() == "出版：北京：青禾出版社，2013"
    assert [(mark.text, mark.get("class")) for mark in quote] == [
        ("北京：", "predicted"),
        ("青禾", "labelled predicted"),
        ("出版社", "labelled"),
    ]
    assert len(root.xpath("//svg/circle")) == 1


def test_text_stays_text_and_nothing_is_loaded(outcomes, tmp_path):
    hostile = '"><img src=x><script>a</script>'
    page = '<p data-is="title">&lt;img src=y&gt;</p>'
    root = report(tmp_path, outcomes((hostile, page, {"title": [hostile]}, {"lang": hostile})))
    assert hostile in root.text_content()
    assert root.xpath("//script | //link | //@src | //@href[not(starts-with(., '#'))]") == []
