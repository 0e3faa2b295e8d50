"""Which model suggests, which one retraining starts from, and where the result is kept."""

from dataclasses import dataclass
from pathlib import Path

from ...data.config import Config, load_config
from ...data.corpus.jsonl import LABELS, read_labels
from ...model.folder import model_folder, read_description
from ...model.loading import load
from ...model.tagger import Tagger


@dataclass(frozen=True)
class Trained:
    name: str
    tagger: Tagger
    # Its silence about a field that nobody taught it must not be accepted as "absent".
    fields: frozenset[str]


@dataclass(frozen=True)
class Job:
    corpus: Path
    config: Config
    # The model that labelling began with. Each retraining adapts it anew, on all the labels.
    base: str | None
    device: str

    @property
    def output(self) -> Path:
        return _retrained(self.corpus)

    def taught_fields(self) -> frozenset[str]:
        """What a model that is trained now will know."""
        labels = self.corpus / LABELS
        rows = read_labels(labels) if labels.exists() else []
        labelled = {name for row in rows for name, values in row.fields.items() if values}
        return frozenset(labelled.union(_config_of(self.base).fields if self.base else ()))

    def load(self, model: str | Path, fields: frozenset[str]) -> Trained:
        tagger = load(model, device=self.device)
        assert isinstance(tagger, Tagger)
        name = "retrained" if model == self.output else tagger.name
        return Trained(name, tagger, fields.intersection(tagger.config.fields))


def _retrained(corpus: Path) -> Path:
    return corpus / "model"


def _config_of(model: str | Path) -> Config:
    return read_description(model_folder(model)).config


def plan(
    corpus: Path, base: str | None, config: str | None, device: str
) -> tuple[Job, Trained | None]:
    """How to retrain, and the model that suggests until then: the last retrained, else `base`."""
    model = _retrained(corpus) if _retrained(corpus).exists() else base
    job = Job(corpus, load_config(config) if config else _config_of(model or ""), base, device)
    return job, job.load(model, job.taught_fields()) if model else None
