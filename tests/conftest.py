import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture(scope="session")
def corpora():
    if not (SHARED / "corpora").is_dir():
        pytest.skip("the corpora of real pages are not beside this checkout")
    return SHARED / "corpora"


@pytest.fixture(scope="session")
def swde(corpora, tmp_path_factory):
    """The SWDE sample, unpacked, with a labels.jsonl in each vertical."""
    folder = tmp_path_factory.mktemp("swde")
    subprocess.run([sys.executable, SHARED / "tools/swde_labels.py", folder], check=True)
    return folder / "swde"


@pytest.fixture(scope="session")
def score(corpora):
    """`score(labels, predictions, *options)`: the figures of the independent scorer."""

    def run(*arguments):
        command = [sys.executable, SHARED / "tools/score.py", *arguments, "--json"]
        return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)

    return run


@pytest.fixture(scope="session")
def cli():
    """`cli("extract", path)` runs the program as a user does, and gives the finished process."""

    def run(*arguments, env=None, **options):
        command = [sys.executable, "-P", "-m", "pagetag", *map(str, arguments)]
        done = subprocess.run(
            command, capture_output=True, encoding="utf-8", env=os.environ | (env or {}), **options
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run
