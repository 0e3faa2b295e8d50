import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

STUB = [sys.executable, "-P", "-c", "import stub_pagetag; stub_pagetag.main()", "extract"]


@pytest.fixture
def pages(tmp_path):
    """`pages("a", "b")` fills the folder `in` with a page for each text."""

    def write(*texts):
        (tmp_path / "in").mkdir(exist_ok=True)
        for number, text in enumerate(texts):
            (tmp_path / f"in/{number:03}.html").write_text(str(text))

    return write


@pytest.fixture
def start(tmp_path):
    """Starts `pagetag extract in ...` with the stub's extractor, which loads in no time."""
    started = []

    def run(*arguments, **options):
        env = os.environ | {"PYTHONPATH": str(Path(__file__).parent / "stub")}
        env.pop("RAY_ADDRESS", None)
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        # A shell's background jobs ignore Ctrl-C, and so would the programs that they start.
        options.setdefault("preexec_fn", lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        command = [*STUB, "in", *map(str, arguments)]
        started.append(subprocess.Popen(command, cwd=tmp_path, env=env, **options))
        return started[-1]

    yield run
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def extract(start):
    def run(*arguments, **options):
        process = start(*arguments, **options)
        stdout, stderr = process.communicate(timeout=240)
        assert "Traceback" not in (stderr or ""), stderr
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    return run
