"""Writes a folder of MMAX2 projects, one for each document, with a coref and a sentence level."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from spacy_mln.corpora.document import Document, Mention
from spacy_mln.corpora.flatten import flatten
from spacy_mln.errors import MlnError

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NOT_IN_FILE_NAMES = re.compile(r'^\.|[<>:"/\\|?*$\x00-\x1f]')
_SHARED_FILES = {
    "common_paths.xml": """\
<common_paths>
<basedata_path>basedata/</basedata_path>
<markable_path>markables/</markable_path>
<scheme_path>schemes/</scheme_path>
<style_path>styles/</style_path>
<customization_path>schemes/</customization_path>
<views><stylesheet>text.xsl</stylesheet></views>
<annotations>
<level name="coref" schemefile="coref.xml" customization_file="plain.xml">$_coref_level.xml</level>
<level name="sentence" schemefile="sentence.xml" customization_file="plain.xml">$_sentence_level.xml</level>
</annotations>
</common_paths>
""",
    "basedata/words.dtd": """\
<!ELEMENT words (word*)>
<!ELEMENT word (#PCDATA)>
<!ATTLIST word id ID #REQUIRED space CDATA #IMPLIED speaker CDATA #IMPLIED>
""",
    "markables/markables.dtd": """\
<!ELEMENT markables (markable*)>
<!ATTLIST markable id ID #REQUIRED>
""",
    "schemes/coref.xml": """\
<annotationscheme>
<attribute id="chain" name="coref_class" type="markable_set"><value name="coref_class"/></attribute>
<attribute id="label" name="label" type="freetext"><value name="label"/></attribute>
</annotationscheme>
""",
    "schemes/sentence.xml": "<annotationscheme/>\n",
    "schemes/plain.xml": "<customization/>\n",
    "styles/text.xsl": """\
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
    xmlns:mmax="org.eml.MMAX2.discourse.MMAX2DiscourseLoader">
<xsl:output method="text"/>
<xsl:strip-space elements="*"/>
<xsl:template match="word">
<xsl:value-of select="mmax:registerDiscourseElement(@id)"/>
<xsl:text> </xsl:text>
<xsl:value-of select="mmax:setDiscourseElementStart()"/>
<xsl:apply-templates/>
<xsl:value-of select="mmax:setDiscourseElementEnd()"/>
</xsl:template>
</xsl:stylesheet>
""",
}


def write(documents: list[Document], folder: Path, losses: Counter[str]) -> None:
    """`folder` must not exist yet."""
    for name, content in _SHARED_FILES.items():
        _save(folder / name, content)
    taken: set[str] = set()
    for document in documents:
        name = _NOT_IN_FILE_NAMES.sub("_", document.name).encode()[:200].decode(errors="ignore") or "_"
        while name.casefold() in taken:
            name += f"-{len(taken)}"
        taken.add(name.casefold())
        losses["documents renamed to make file names"] += name != document.name
        _write_project(flatten(document, losses, keep_gaps=True), folder, name)


def _write_project(document: Document, folder: Path, name: str) -> None:
    _save(
        folder / f"{name}.mmax", f"<mmax_project>\n<words>{escape(name)}_words.xml</words>\n</mmax_project>\n"
    )
    words = "".join(
        f'<word id="word_{number}"{_attributes(space="" if node.space else "no", speaker=node.speaker)}>'
        f"{escape(node.text)}</word>\n"
        for number, node in enumerate(document.nodes, 1)
    )
    _save(
        folder / f"basedata/{name}_words.xml",
        f'<!DOCTYPE words SYSTEM "words.dtd">\n<words>\n{words}</words>\n',
    )
    mentions = [
        (mention.pieces(), _attributes(coref_class=_set_name(number, chain), label=mention.label))
        for number, chain in enumerate(document.chains, 1)
        for mention in chain
    ]
    _save_level(folder, name, "coref", mentions)
    _save_level(folder, name, "sentence", [([sentence], "") for sentence in document.sentences()])


def _set_name(number: int, chain: list[Mention]) -> str:
    return f"set_{number}" if len(chain) > 1 else "empty"


def _attributes(**values: str) -> str:
    return "".join(f" {name}={quoteattr(value)}" for name, value in values.items() if value)


def _save_level(folder: Path, name: str, level: str, markables: Iterable[tuple[list[range], str]]) -> None:
    lines = [
        '<!DOCTYPE markables SYSTEM "markables.dtd">',
        f'<markables xmlns="www.eml.org/NameSpaces/{level}">',
    ]
    for number, (pieces, attributes) in enumerate(markables, 1):
        span = ",".join(
            f"word_{piece.start + 1}..word_{piece.stop}" if len(piece) > 1 else f"word_{piece.stop}"
            for piece in pieces
        )
        lines.append(f'<markable id="markable_{number}" span="{span}" mmax_level="{level}"{attributes}/>')
    _save(folder / f"markables/{name}_{level}_level.xml", "\n".join([*lines, "</markables>\n"]))


def _save(path: Path, content: str) -> None:
    if control := _NOT_XML.search(content):
        raise MlnError(f"{path.name}: XML cannot hold the control character {control[0]!r}")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(_DECLARATION + content, encoding="utf-8", newline="\n")
