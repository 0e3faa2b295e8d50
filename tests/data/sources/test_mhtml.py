import base64
import quopri

import pytest

PAGE = '<html><p class="a">山间的来信</p></html>'.encode("gbk")


def mhtml(coding, body):
    return (
        b"From: <Saved by a browser>\r\nMIME-Version: 1.0\r\nContent-Type: multipart/related;\r\n"
        b'\ttype="text/html";\r\n\tboundary="--B--"\r\n\r\n\r\n'
        b"----B--\r\nContent-Type: text/html; charset=gbk\r\nContent-Transfer-Encoding: %s\r\n"
        b"Content-Location: https://shudian.example/1\r\n\r\n%s\r\n"
        b"----B--\r\nContent-Type: text/html\r\n\r\n<p>an advertisement's frame\r\n----B----\r\n"
    ) % (coding, body)


@pytest.mark.parametrize("name", ["a.mhtml", "a.MHT", "saved"])
@pytest.mark.parametrize(
    "coding, encode",
    [
        (b"quoted-printable", quopri.encodestring),
        (b"base64", base64.encodebytes),
        (b"binary", bytes),
    ],
)
def test_the_first_html_part_is_the_page(read, put, name, coding, encode):
    (page,) = read(put(name, mhtml(coding, encode(PAGE))))
    assert page.content.strip() == PAGE
    assert (page.url, page.encoding) == ("https://shudian.example/1", "gb18030")


def test_a_file_cut_inside_its_page_is_an_error_line(read, put):
    whole = mhtml(b"binary", PAGE)
    assert "cut off" in read(put("a.mhtml", whole[: whole.index(PAGE) + 9]))[0].error
