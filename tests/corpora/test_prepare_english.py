import io
import runpy
import tarfile
from pathlib import Path

import pytest

from spacy_mln.errors import MlnError

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts/prepare_english.py"))
NEEDED = ["LICENSE.txt", "splits.md", "dep/a.conllu", "coref/ontogum/conllu/a.conllu"]


def make_archive(folder, names):
    path = folder / "archives/gum.tar.gz"
    path.parent.mkdir()
    with tarfile.open(path, "w:gz") as archive:
        for name in names:
            member = tarfile.TarInfo(f"gum-commit/{name}")
            member.size = 4
            archive.addfile(member, io.BytesIO(b"text"))
    return path


def files(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_only_the_needed_parts_are_unpacked(tmp_path):
    make_archive(tmp_path, [*NEEDED, "rst/a.rs4", "dep/../../stray"])
    SCRIPT["unpack"](tmp_path, "gum")
    assert files(tmp_path) == {"archives/gum.tar.gz", *(f"gum/{name}" for name in NEEDED)}


def test_a_users_own_copy_is_left_alone(tmp_path):
    make_archive(tmp_path, NEEDED)
    (tmp_path / "gum").mkdir()
    SCRIPT["unpack"](tmp_path, "gum")
    assert not files(tmp_path / "gum")


def test_a_cut_archive_leaves_nothing(tmp_path):
    archive = make_archive(tmp_path, NEEDED)
    archive.write_bytes(archive.read_bytes()[:130])
    with pytest.raises(MlnError, match="delete it"):
        SCRIPT["unpack"](tmp_path, "gum")
    assert files(tmp_path) == {"archives/gum.tar.gz"}


def test_wikigold_splits(data):
    assert [len(documents) for documents in SCRIPT["wikigold_splits"](data).values()] == [117, 14, 14]
