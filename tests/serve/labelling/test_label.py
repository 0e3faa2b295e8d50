"""`pagetag label` as a running program, mostly through a real browser."""

import json
import random
import shutil
from contextlib import closing, suppress
from threading import Timer

import httpx
import pytest

from pagetag.data.corpus import read_corpora

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)

# Where some text begins and ends on the screen, whichever marks have cut it up.
ENDS_OF = """(body, text) => {
    const walk = document.createTreeWalker(body, NodeFilter.SHOW_TEXT), places = [];
    let all = "";
    for (let node; (node = walk.nextNode()); all += node.data)
        for (let at = 0; at < node.length; at++) places.push([node, at]);
    const start = all.indexOf(text), range = document.createRange();
    const [last, at] = places[start + text.length - 1];
    range.setStart(...places[start]);
    range.setEnd(last, at + 1);
    const boxes = [...range.getClientRects()], [a, b] = [boxes[0], boxes.at(-1)];
    return [a.left + 1, a.top + a.height / 2, b.right - 1, b.top + b.height / 2];
}"""


@pytest.fixture
def label(launch, tiny_config, tmp_path):
    def start(pages, *options):
        options = options or ("--config", tiny_config)
        return launch("label", pages, "--corpus", tmp_path / "corpus", "--no-browser", *options)

    return start


def drag_over(tab, text):
    frame = tab.locator("#page").bounding_box()
    x1, y1, x2, y2 = tab.frame_locator("#page").locator("body").evaluate(ENDS_OF, text)
    left, top = frame["x"] + 1, frame["y"] + 1
    # Playwright's own drag waits for a timer in each frame, and ours runs none.
    devtools = tab.context.new_cdp_session(tab)
    for kind, x, y in ("Pressed", x1, y1), ("Moved", x2, y2), ("Released", x2, y2):
        event = {"type": f"mouse{kind}", "x": left + x, "y": top + y}
        devtools.send("Input.dispatchMouseEvent", {**event, "button": "left", "clickCount": 1})


def mark(tab, field, text, key):
    drag_over(tab, text)
    tab.keyboard.press(key)
    expect(tab.locator(f"#field-{field}.labelled")).to_contain_text(text)


def test_label_restart_and_train(label, tab, cli, examples, tmp_path):
    site = [row for row in read_corpora([examples / "corpus"]) if row.site == "dengxia.example"]
    truth = {row.path.name: row.fields for row in site if row.kind == "book"}
    pages, corpus = tmp_path / "pages", tmp_path / "corpus"
    pages.mkdir()
    for name in truth:
        shutil.copy(site[0].path.with_name(name), pages)

    def shown():
        return truth[tab.inner_text("#source").split("/")[1]]

    process, address = label(pages)
    tab.goto(address)
    for done in range(2):
        expect(tab.locator("#counts")).to_have_text(f"{done} labelled · {3 - done} left")
        expect(tab.locator(".field.suggested")).to_have_count(0)
        mark(tab, "title", shown()["title"][0], "1")
        drag_over(tab, shown()["isbn"][0][2:-2])  # a careless drag grows to the whole word
        tab.click("#field-isbn .name")
        tab.keyboard.press("Shift+Digit3")
        mark(tab, "price", "ISBN", "7")
        expect(tab.locator("#field-price")).to_contain_text("not a valid price")
        tab.keyboard.press("z")
        expect(tab.locator("#field-price.unknown")).to_be_visible()
        if done == 0:
            tab.keyboard.press("Enter")
    title = shown()["title"][0]
    process.kill()
    process.wait()

    tab.goto(label(pages)[1])
    expect(tab.locator("#counts")).to_have_text("1 labelled · 2 left")
    expect(tab.frame_locator("#page").locator("pt-mark[data-tag=title]")).to_have_text(title)
    tab.keyboard.press("Enter")
    expect(tab.locator("#counts")).to_have_text("2 labelled · 1 left")
    assert len(rows := read_corpora([corpus])) == 2
    for row in rows:
        wanted = truth[row.path.name]
        assert row.fields == {"title": wanted["title"], "isbn": wanted["isbn"], "translator": []}

    tab.keyboard.press("r")
    tab.wait_for_selector("#field-isbn.suggested, #notes .trouble", timeout=600_000)
    assert tab.locator("#notes .trouble").all_inner_texts() == []
    expect(tab.locator("#field-isbn.suggested")).to_contain_text(shown()["isbn"][0])
    expect(tab.locator("#field-price.unknown")).to_be_visible()  # nobody taught it
    unseen = pages / tab.inner_text("#source").split("/")[1]
    result = json.loads(cli("extract", unseen, "--model", corpus / "model").stdout)
    assert result["record"]["isbn"] == shown()["isbn"][0]


def test_one_key_accepts_a_models_suggestions(label, tab, tiny_model, examples, tmp_path):
    [truth, *_] = read_corpora([examples / "corpus"], split="train")
    tab.goto(label(truth.path, "--model", tiny_model)[1])
    expect(tab.frame_locator("#page").locator("[data-tag=isbn][data-unsure]")).to_be_visible()
    tab.keyboard.press("Enter")
    expect(tab.locator("#finished")).to_be_visible()
    [row] = read_corpora([tmp_path / "corpus"])
    assert (row.kind, row.fields["isbn"]) == ("book", truth.fields["isbn"])


def test_places_are_exact_where_the_browser_builds_another_tree(label, tab, tmp_path):
    (tmp_path / "page.html").write_text(
        "<style>*{user-select:none}.veil{position:fixed;inset:0}</style><div class=veil></div>"
        "<table><tr><td>𠮷𠮷 Moon <i>and<b> Tide</i></b></td>Lark Press</tr></table>"
        "<p style='display:none'>Ada Quill</p>",
        "utf-8",
    )
    tab.goto(label(tmp_path / "page.html")[1])
    tab.wait_for_selector(".field")
    mark(tab, "title", "Moon and Tide", "1")
    mark(tab, "publisher", "Lark", "4")
    tab.keyboard.press("v")
    mark(tab, "author", "Ada Quill", "2")
    [row] = read_corpora([tmp_path / "corpus"])
    assert row.fields == {
        "title": ["Moon and Tide"],
        "publisher": ["Lark"],
        "author": ["Ada Quill"],
    }
    assert (row.spans["title"][0].xpath, row.spans["title"][0].start) == (
        "/html/body/table/tr/td",
        3,
    )


def test_a_page_runs_no_script_and_loads_nothing(label, tab, other_site, tmp_path):
    site = other_site.address
    other_site.html = f"""<style>@import "{site}/import"; h1 {{ background: url({site}/css) }}
        @font-face {{ font-family: f; src: url({site}/font) }}</style>
        <link rel=stylesheet href={site}/link><h1 style="font-family: f">Moon</h1>
        <img src={site}/image onerror="top.ran = 1"><script>top.ran = 1; fetch("{site}/script")
        </script><p style="background: url({site}/inline)"><a href={site}/click>Tide</a>"""
    (tmp_path / "page.html").write_text(other_site.html)
    tab.goto(label(tmp_path / "page.html")[1])
    tab.frame_locator("#page").get_by_text("Tide").click()
    mark(tab, "title", "Moon", "1")
    tab.wait_for_load_state("networkidle")
    assert (tab.evaluate("window.ran"), other_site.requested) == (None, [])

    tab.goto(site, wait_until="networkidle")  # opened directly, the same page does all that
    assert tab.evaluate("window.ran") == 1
    assert {"/image", "/script", "/css", "/import", "/inline"} <= set(other_site.requested)


def test_another_site_can_neither_call_nor_frame_it(label, tab, other_site, examples, tmp_path):
    address = label(examples / "pages")[1]
    root = address.partition("#")[0]
    other_site.html = f"<iframe src='{address}'></iframe>"
    tab.goto(other_site.address)
    assert tab.frames[1].locator("#fields").count() == 0
    attempt = "([url, options]) => fetch(url, options).then(r => r.status, () => 'refused')"
    post = {"method": "POST", "mode": "no-cors", "body": '{"action": "accept", "showing": 1}'}
    assert tab.evaluate(attempt, [f"{root}api/state", {}]) == "refused"
    assert tab.evaluate(attempt, [f"{root}api/step", post]) in ("refused", 0)
    assert httpx.get(f"{root}api/state", trust_env=False).status_code == 401
    assert not (tmp_path / "corpus/labels.jsonl").exists()


def test_a_kill_in_mid_step_loses_no_label(label, tmp_path):
    (pages := tmp_path / "pages").mkdir()
    for number in range(300):
        (pages / f"{number}.html").write_text(f"<h1>Volume {number}</h1>")
    chance, acknowledged = random.Random(0), set()
    for _ in range(3):
        process, address = label(pages)
        root, token = address.split("#")
        headers = {"Authorization": f"Bearer {token}"}
        client = httpx.Client(base_url=root, headers=headers, trust_env=False, timeout=60)
        state, kill = client.get("/api/state").json(), Timer(chance.random() / 5, process.kill)
        with closing(client), suppress(httpx.TransportError):
            while state["page"]:
                step = {"showing": state["showing"], "field": "title", "start": 0, "end": 8}
                assert client.post("/api/step", json={"action": "select", **step}).is_success
                acknowledged.add(state["page"]["name"])
                if kill.ident is None:
                    kill.start()
                state = client.post("/api/step", json={"action": "accept", **step}).json()
        process.wait()
        rows = read_corpora([tmp_path / "corpus"])
        assert acknowledged <= {f"pages/{row.path.name}" for row in rows}
        assert all(row.fields["title"] == [row.page().layout.text] for row in rows)


def test_wrong_calls_get_one_line(label, cli, tiny_config, examples, tmp_path):
    label(examples / "pages")
    (tmp_path / "empty").mkdir()
    for pages, corpus, cause in (
        (examples / "pages", tmp_path / "corpus", "another pagetag label"),
        (examples / "pages", examples / "corpus/labels.jsonl", "takes a folder"),
        (tmp_path / "missing", tmp_path / "other", "missing"),
        (tmp_path / "empty", tmp_path / "other", "empty"),
    ):
        options = "--corpus", corpus, "--config", tiny_config, "--no-browser"
        done = cli("label", pages, *options, timeout=60)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)
        assert cause in done.stderr
