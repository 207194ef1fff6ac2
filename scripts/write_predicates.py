"""Write docs/predicates.md from the comments in the rule files: python -m scripts.write_predicates."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs/predicates.md"
SECTIONS = {
    "common/token_evidence.mln": "Tokens, in both components",
    "en/word_evidence.mln": "English words, in both components",
    "common/entity_spans.mln": "Labels, in `mln_ner`",
    "common/mention_evidence.mln": "Mentions, in `mln_coref`",
    "en/evidence.mln": "English grammar, in `mln_coref`",
}
INTRODUCTION = """# Predicates

These are what [a rule](rules.md) can mention in English. Other languages share the parts that are not
marked English, and declare their own in their folders under `spacy_mln/lang/`.
`scripts/write_predicates.py` makes this page from the rule files.

The last argument of a predicate is its value, and an item has one value at most. A count is named after the
step that it has reached. Write a word in quotes, as in `Word(t, "bank")`.
"""


def page() -> str:
    parts = [INTRODUCTION]
    for name, title in SECTIONS.items():
        text = (ROOT / "spacy_mln/lang" / name).read_text(encoding="utf-8")
        blocks = re.sub(r"#include .*\n", "", text).strip().split("\n\n")
        declarations = "\n\n".join(block for block in blocks if "=>" not in block)
        parts.append(f"## {title}\n\n```\n{declarations}\n```\n")
    lists = [
        re.search(
            r"^\w+ = \{[^}]*\}",
            (ROOT / f"spacy_mln/lang/en/{name}.mln").read_text(encoding="utf-8"),
            re.MULTILINE,
        )
        for name in ("tags", "roles", "heads")
    ]
    listed = "\n".join(found[0] for found in lists if found)
    return "\n".join([*parts, f"## English tags, roles and types\n\n```\n{listed}\n```\n"])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
