import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

import httpx
import pytest


def test_many_clients_get_what_extract_gives_or_a_503(launch, cli, tiny_model, examples):
    written = cli("extract", examples / "pages", "--model", tiny_model).stdout
    lines = [json.loads(line) for line in written.splitlines()] * 12
    _, address = launch("serve", "--model", tiny_model, "--queue", 4)
    with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:

        def ask(line):
            body = Path(line["source"]).read_bytes()
            return client.post("/extract", content=body, params={"source": line["source"]})

        with ThreadPoolExecutor(16) as clients:
            answers = list(clients.map(ask, lines))
    served = [(a.json(), line) for a, line in zip(answers, lines, strict=True) if a.is_success]
    assert {answer.status_code for answer in answers} <= {200, 503}
    assert len(served) >= 6
    assert all(answer == line for answer, line in served)


def test_sigterm_lets_an_accepted_request_finish(launch, tiny_model, examples):
    process, address = launch("serve", "--model", tiny_model, env={"PAGETAG_TOKEN": "sesame"})
    body, port = (examples / "pages/shop.example/01.html").read_bytes(), httpx.URL(address).port
    assert httpx.post(f"{address}extract", content=body, trust_env=False).status_code == 401
    connection = HTTPConnection("127.0.0.1", port, timeout=60)
    headers = {"Authorization": "Bearer sesame", "Content-Length": str(len(body))}
    connection.request("POST", "/extract", body[:100], headers)
    while not httpx.get(f"{address}health", trust_env=False).json()["accepted"]:
        time.sleep(0.01)
    process.terminate()
    with pytest.raises(ConnectionError):
        for _ in range(600):
            socket.create_connection(("127.0.0.1", port)).close()
            time.sleep(0.05)
    connection.send(body[100:])
    assert json.load(connection.getresponse())["engine"] == "tagger"
    assert process.wait(60) == 0


def test_wrong_calls_get_one_line(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        # With the port taken, not even a broken check could open the service to the network.
        port = taken.getsockname()[1]
        for options, cause in (
            (["--host", "0.0.0.0"], "needs a token"),
            (["--token", " "], "not empty"),
            ([], f"cannot listen on 127.0.0.1, port {port}"),
        ):
            done = cli("serve", "--port", port, *options, timeout=60)
            assert (done.returncode, done.stderr.count("\n")) == (2, 1)
            assert cause in done.stderr


def test_a_wrapper_reads_its_own_pages_and_refuses_others(launch, cli, examples, tmp_path):
    site, wrapper = examples / "corpus/pages/heronway.example", tmp_path / "site.toml"
    cli("wrap", site, "--labels", examples / "corpus/labels.jsonl", "-o", wrapper, check=True)
    _, address = launch("serve", "--wrapper", wrapper, "--no-fallback")
    own, other = (
        httpx.post(f"{address}extract", content=page.read_bytes(), trust_env=False, timeout=60)
        for page in (site / "01.html", examples / "pages/news.example/01.html")
    )
    assert (own.json()["engine"], own.json()["record"]["title"]) == ("wrapper", "The Salt Orchard")
    assert other.status_code == 422
