"""Reading and writing users' files."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from spacy_mln.errors import MlnError


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise MlnError(f"{path}:{line}: not UTF-8 text; save the file as UTF-8") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which becomes `path` only if the block succeeds."""
    if not path.parent.is_dir():
        raise MlnError(f"{path}: the folder {path.parent} does not exist")
    draft = path.with_name(f".{uuid.uuid4().hex[:8]}.{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
