"""What is done to each page, as a small value that can be sent to a worker."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ...data.document import Document
from ...data.errors import PageError
from ...data.result import Result

if TYPE_CHECKING:
    from ...model.extractor import Extractor


@dataclass(frozen=True)
class Job:
    model: str = "book"
    device: str = "auto"
    kind: str | None = None
    min_confidence: float = 0.0
    wrapper: Path | None = None
    fallback: bool = True
    text: bool = False
    topics: Path | None = None

    def load(self) -> "LoadedJob":
        from ...model.loading import load

        extractor = load(
            self.model,
            device=self.device,
            kind=self.kind,
            min_confidence=self.min_confidence,
            threads=1,
        )
        return LoadedJob(extractor, self.text)


@dataclass(frozen=True)
class LoadedJob:
    extractor: "Extractor"
    keeps_text: bool = False
    topic_of: Callable[[str], str | None] | None = None

    def process(self, documents: Sequence[Document]) -> list[Result]:
        """A result for each document. A fault on one page is that page's error line."""
        try:
            results = self.extractor.pipe(documents, batch_size=len(documents))
            return [self._with_text(*pair) for pair in zip(results, documents, strict=True)]
        except Exception as error:
            if len(documents) > 1:
                return [result for document in documents for result in self.process([document])]
            known = isinstance(error, PageError)
            cause = str(error) if known else f"a fault in pagetag: {type(error).__name__}: {error}"
            return [Result(documents[0].source, error=cause)]

    def _with_text(self, result: Result, document: Document) -> Result:
        if result.error is not None or not (self.keeps_text or self.topic_of):
            return result
        from ...data.main_text import main_text

        text = main_text(document)
        topic = self.topic_of(text) if self.topic_of else None
        return replace(result, text=text if self.keeps_text else None, topic=topic)
