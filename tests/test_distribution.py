"""The package as users get it: built, installed elsewhere, and run away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import spacy

from spacy_mln.jit import storage, warming

ROOT = Path(__file__).parents[1]
SCRIPT = """
import spacy, spacy_mln
nlp = spacy.blank("en")
nlp.add_pipe("mln_ner")
nlp.add_pipe("mln_coref")
doc = nlp("Helena Brandt lives in Oslo. She likes boats.")
print(spacy_mln.__file__, *doc.ents, doc._.coref_resolved, sep="\\n")
"""


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


def install(source, target):
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--no-compile",
        "--target",
        target,
        source,
    )
    return {path.relative_to(target) for path in (target / "spacy_mln").rglob("*") if path.is_file()}


def test_the_wheel_runs_from_a_folder_that_it_cannot_write_to(wheel, tmp_path):
    assert wheel.stat().st_size < 40_000_000
    site = tmp_path / "site"
    install(wheel, site)
    # A file in the way stops even root from making the cache folders.
    for folder in {path.parent for path in site.rglob("*.py")}:
        (folder / "__pycache__").touch()
    environment = os.environ | {
        "PYTHONPATH": str(site),
        "HOME": str(tmp_path),
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
    }
    environment.pop("NUMBA_CACHE_DIR", None)
    # The user's cache lacks one kernel: to compile them all again would take a minute.
    warming.warm()
    storage.copy_loaded_to(cache := tmp_path / "cache/spacy-mln")
    for path in storage.writable_folder().glob("*.kernel"):  # those that this process compiled itself
        shutil.copy(path, cache)
    for path in cache.glob("chain_lengths_*"):
        path.unlink()
    first, second = (run(sys.executable, "-c", SCRIPT, cwd=tmp_path, env=environment) for _ in range(2))
    expected = [
        str(site / "spacy_mln/__init__.py"),
        "Helena Brandt",
        "Oslo",
        "Helena Brandt lives in Oslo. Helena Brandt likes boats.",
    ]
    assert first.stdout.splitlines() == second.stdout.splitlines() == expected
    assert (first.stderr.count("compiling"), second.stderr.count("compiling")) == (1, 0)


@pytest.mark.skipif(not (ROOT / ".git").exists() or not shutil.which("git"), reason="needs git and a clone")
def test_a_git_url_installs_the_same_weights_and_rules(wheel, tmp_path):
    def models(files):
        return {path for path in files if path.suffix in (".npz", ".mln")}

    assert (
        models(install(f"git+{ROOT.as_uri()}", tmp_path / "git"))
        == models(install(wheel, tmp_path / "wheel"))
        != set()
    )


def test_spacy_package_lists_us_as_a_requirement(wheel, tmp_path):
    install(wheel, tmp_path / "site")
    nlp = spacy.blank("en")
    nlp.add_pipe("mln_markup")
    nlp.to_disk(tmp_path / "pipeline")
    command = (sys.executable, "-m", "spacy", "package", "pipeline", ".", "--build", "none")
    run(*command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path / "site")})
    requirements = json.loads(next(tmp_path.glob("en_*/meta.json")).read_text())["requirements"]
    assert any(each.startswith("spacy-mln>=") for each in requirements)
    assert len(list(tmp_path.glob("site/*.dist-info"))) == 1
