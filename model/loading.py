"""`pagetag.load`: a model, ready to extract."""

from os import PathLike
from pathlib import Path

from ..data.errors import PagetagError, require
from .encoder import Encoder
from .extractor import Extractor
from .folder import Model, read_model
from .onnx_engine import OnnxEngine
from .scores import Engine
from .tagger import Tagger

DEVICES = ("auto", "cpu", "cuda")


def torch_engine(model: Model, device: str) -> Engine:
    require("train", "torch", "transformers", "torchcrf")
    from .network import Network
    from .torch_engine import TorchEncoder, TorchEngine, choose_device

    where, described, members = choose_device(device), model.description, []
    for weights in model.members:
        network = Network(described.config, described.features, model.checkpoint.width)
        network.set_weights(weights)
        members.append(network.to(where))
    return TorchEngine(TorchEncoder(model.checkpoint).to(where), members)


def load(
    model: str | PathLike[str] = "book",
    *,
    device: str = "auto",
    kind: str | None = None,
    min_confidence: float = 0.0,
    threads: int | None = None,
) -> Extractor:
    """The extractor of a bundled model, or of a folder that `pagetag train` wrote.

    It runs on the CPU unless `device` is "cuda". `kind` takes every page to be of that kind.
    Values below `min_confidence` are left out. `threads` caps the CPU threads that it uses.
    """
    if device not in DEVICES:
        raise PagetagError(f"unknown device '{device}': use {', '.join(DEVICES)}")
    stored = read_model(model if isinstance(model, str) else Path(model))
    if device == "cuda":
        engine = torch_engine(stored, device)
    else:
        engine = OnnxEngine(Encoder(stored.checkpoint, threads), stored.members, threads)
    return Tagger(stored, engine, kind, min_confidence)
