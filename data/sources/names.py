"""What a file's name says about it."""

import re
from collections.abc import Iterable
from pathlib import PurePath

PAGE_SUFFIXES = frozenset(".html .htm .xhtml .xht .shtml .php .asp .aspx .jsp .cfm".split())

_COMPRESSED = re.compile(r"\.(?:gz|bz2|xz)$")
# What browsers, in several languages, add to a saved page's name for its pictures and frames.
_ATTACHMENTS = re.compile(
    r"[-_.](?:files?|Dateien|fichiers|archivos|arquivos|bestanden|pliki|filer)(?=[/\\]|$)"
)


def suffix_of(name: str) -> str:
    """The extension in lower case, not counting that of a compression."""
    return PurePath(_COMPRESSED.sub("", name.lower())).suffix


def is_hidden(name: str) -> bool:
    """Also true of the `._page.html` twins that macOS puts in archives."""
    parts = PurePath(name).parts
    return any(part == "__MACOSX" or (part.startswith(".") and part != "..") for part in parts)


def page_stems(names: Iterable[str]) -> set[str]:
    pages = (name for name in names if suffix_of(name) in PAGE_SUFFIXES)
    return {_COMPRESSED.sub("", name).rpartition(".")[0] for name in pages}


def attachment_owners(name: str) -> set[str]:
    """The stems of the pages whose `_files` folder `name` would be, or lie in.

    The page has to exist: a folder that the user called `html_files` is read like any other.
    """
    return {name[: match.start()] for match in _ATTACHMENTS.finditer(name)}
