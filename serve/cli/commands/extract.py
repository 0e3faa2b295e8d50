"""`pagetag extract`: pages in, records out."""

import json
import sys
from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from ..options import Device, DeviceOption, EncodingOption, ModelOption
from ..terminal import say, warn

SOME_PAGES_FAILED = 1


def register(app: typer.Typer) -> None:
    app.command()(extract)


def extract(
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="INPUT...", help="Pages, folders, or - for standard input."),
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="OUT", help="Write to this file.")
    ] = None,
    model: ModelOption = "book",
    device: DeviceOption = Device.auto,
    encoding: EncodingOption = None,
    kind: Annotated[
        str | None, typer.Option(help="Take every page to be of this kind, such as book.")
    ] = None,
    min_confidence: Annotated[
        float, typer.Option(min=0, max=1, help="Leave out values of lower confidence.")
    ] = 0.0,
) -> None:
    """Extract a record from each page."""
    from ....data.errors import PagetagError
    from ....data.result import Result
    from ....data.sources import read_sources
    from ....model.loading import load

    extractor = load(model, device=device.value, kind=kind, min_confidence=min_confidence)
    pages, errors, warnings = 0, 0, Counter[str]()
    with output.open("wb") if output else nullcontext(sys.stdout.buffer) as stream:
        for page in read_sources(inputs, encoding=encoding):
            result = page if isinstance(page, Result) else next(extractor.pipe([page]))
            line = json.dumps(result.to_dict(), ensure_ascii=False) + "\n"
            stream.write(line.encode("utf-8", errors="backslashreplace"))
            pages += 1
            warnings.update(result.warnings)
            if result.error is not None:
                errors += 1
                say(f"error: {result.source}: {result.error}")
    if not pages:
        raise PagetagError(f"{inputs[0]}: no web pages found")
    for message, count in warnings.items():
        warn(f"{count:,} of {pages:,} pages: {message}")
    if errors:
        raise typer.Exit(SOME_PAGES_FAILED)
