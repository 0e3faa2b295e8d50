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


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Tests neither read nor fill the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PAGETAG_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))
        yield


@pytest.fixture(scope="session")
def tiny_encoder(examples, tmp_path_factory):
    """A folder with a two-layer BERT of random weights, so that training needs no download."""
    import torch
    from tokenizers import BertWordPieceTokenizer
    from transformers import BertConfig, BertModel

    folder = tmp_path_factory.mktemp("encoder")
    text = "".join(page.read_text("utf-8") for page in examples.glob("corpus/**/*.html"))
    characters = sorted(set(text.lower()) - set(" \n"))
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *characters, *(f"##{c}" for c in characters)]
    tokenizer = BertWordPieceTokenizer({piece: number for number, piece in enumerate(pieces)})
    tokenizer.save(str(folder / "tokenizer.json"))
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    settings = BertConfig(vocab_size=len(pieces), intermediate_size=64, **sizes)
    BertModel(settings).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_config(tiny_encoder, tmp_path_factory):
    """The book fields, with a recipe that trains in seconds."""
    path = tmp_path_factory.mktemp("config") / "tiny.toml"
    path.write_text(
        f"""extends = "book"
        encoder = {{ name = '{tiny_encoder}', layers = 2 }}
        network = {{ width = 48, hidden = 24, members = 1, dropout = 0.05 }}
        training = {{ steps = 120, batch_pages = 4, augment = 4, learning_rate = 0.015 }}
        """
    )
    return path


@pytest.fixture(scope="session")
def tiny_model(cli, examples, tiny_config, tmp_path_factory):
    """A model folder, trained on the `train` split of the example corpus."""
    folder = tmp_path_factory.mktemp("model") / "tiny"
    done = cli(
        "train", examples / "corpus", "--config", tiny_config, "--split", "train", "-o", folder
    )
    assert done.returncode == 0, done.stderr
    return folder
