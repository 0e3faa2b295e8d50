import json


def test_a_sound_corpus(cli, examples):
    done = cli("inspect", examples / "corpus")
    assert done.returncode == 0
    assert "24 pages, 6 sites, 6 groups" in done.stdout
    assert "Every label is found" in done.stdout


def test_each_fault_is_listed(cli, tmp_path):
    (tmp_path / "1.html").write_text("<p>Heron 9787599914117")
    fields = {"title": ["Egret"], "isbn": ["9787599914117"], "colour": ["Heron"], "price": []}
    rows = [
        {"path": "1.html", "site": "a", "group": "g", "split": "train", "fields": fields},
        {"path": "2.html", "site": "b", "group": "g", "split": "dev"},
    ]
    (tmp_path / "labels.jsonl").write_text("\n".join(map(json.dumps, rows)))
    done = cli("inspect", tmp_path, "--json")
    found = json.loads(done.stdout)
    assert done.returncode == 1
    assert found["straddling"] == {"g": ["dev", "train"]}
    assert (found["fields"]["colour"]["shown"], found["fields"]["price"]["absent"]) == (1, 1)
    assert [(problem["field"], problem["cause"]) for problem in found["problems"]] == [
        ("title", "not found in the visible text"),
        ("isbn", "not a valid isbn"),
        (None, "No such file or directory"),
    ]


def test_one_pages_tags(cli, examples):
    done = cli("inspect", examples / "corpus", "--page", "heronway.example/01.html")
    assert "Miriam/B-author Okafor/I-author" in done.stdout
    vague = cli("inspect", examples / "corpus", "--page", "01.html")
    assert (vague.returncode, "6 pages end so" in vague.stderr) == (2, True)
