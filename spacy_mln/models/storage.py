"""A model as named files: in a folder, or packed into bytes. A manifest says what belongs."""

import json
import shutil
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import srsly

from spacy_mln.errors import MlnError

FORMAT = 1
MANIFEST = "manifest.json"


class Stored(NamedTuple):
    files: Mapping[str, bytes]
    settings: dict[str, Any]

    def _with_manifest(self) -> dict[str, bytes]:
        manifest = {"format": FORMAT, "files": sorted(self.files), "settings": self.settings}
        return {**dict(sorted(self.files.items())), MANIFEST: json.dumps(manifest, indent=1).encode()}

    def to_bytes(self) -> bytes:
        return srsly.msgpack_dumps(self._with_manifest())

    def to_disk(self, folder: Path) -> None:
        """Each file is complete before any takes its place."""
        folder.mkdir(parents=True, exist_ok=True)
        draft, files = Path(tempfile.mkdtemp(dir=folder, prefix=".")), self._with_manifest()
        try:
            for name, content in files.items():
                (draft / name).write_bytes(content)
            for name in files:
                (draft / name).replace(folder / name)
        finally:
            shutil.rmtree(draft)

    @classmethod
    def from_bytes(cls, content: bytes, origin: str) -> "Stored":
        try:
            files = dict(srsly.msgpack_loads(content))
        except (TypeError, ValueError):
            raise MlnError(f"{origin} is damaged: it is not a saved spacy-mln component") from None
        return cls._checked(files.get, origin)

    @classmethod
    def from_disk(cls, folder: Path) -> "Stored":
        found = {path.name: path for path in folder.glob("*") if path.is_file()}
        return cls._checked(lambda name: found[name].read_bytes() if name in found else None, str(folder))

    @classmethod
    def _checked(cls, read: Callable[[str], bytes | None], origin: str) -> "Stored":
        try:
            manifest = json.loads(read(MANIFEST) or b"")
            if manifest["format"] > FORMAT:
                raise MlnError(
                    f"{origin} has format {manifest['format']}, newer than this release's {FORMAT}: "
                    "upgrade spacy-mln"
                )
            names, settings = list(manifest["files"]), dict(manifest["settings"])
        except MlnError:
            raise
        except (KeyError, TypeError, ValueError):
            raise MlnError(f"{origin}/{MANIFEST} is missing or damaged: restore it from a copy") from None
        files = {}
        for name in names:
            if (content := read(name)) is None:
                raise MlnError(f"{origin} is damaged: {name} is missing")
            files[name] = content
        return cls(files, settings)


class Storable(ABC):
    """spaCy's four serialisers, for a component that can turn itself into a `Stored` and back."""

    name: str

    @abstractmethod
    def _store(self) -> Stored: ...

    @abstractmethod
    def _restore(self, stored: Stored, origin: str) -> Self: ...

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self._store().to_bytes()

    def from_bytes(self, content: bytes, *, exclude: Iterable[str] = ()) -> Self:
        return self._restore(Stored.from_bytes(content, self.name), self.name)

    def to_disk(self, path: Path | str, *, exclude: Iterable[str] = ()) -> None:
        self._store().to_disk(Path(path))

    def from_disk(self, path: Path | str, *, exclude: Iterable[str] = ()) -> Self:
        return self._restore(Stored.from_disk(Path(path)), str(path))
