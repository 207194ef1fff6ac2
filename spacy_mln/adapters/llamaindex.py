"""A LlamaIndex node parser."""

from collections.abc import Sequence
from hashlib import sha256
from typing import Any

from spacy_mln.adapters.metadata import ENTITY_KEYS, entity_metadata
from spacy_mln.coref.results.chunking import MAX_CHARS, chunks
from spacy_mln.errors import install_hint

try:
    from llama_index.core.bridge.pydantic import PrivateAttr
    from llama_index.core.node_parser import NodeParser
    from llama_index.core.node_parser.node_utils import build_nodes_from_splits
    from llama_index.core.schema import BaseNode, MetadataMode
except ImportError as error:
    raise ImportError(f"This adapter needs LlamaIndex: {install_hint('llamaindex')}") from error


class ChunkNodeParser(NodeParser):
    max_chars: int = MAX_CHARS
    min_probability: float | None = None
    pipeline: str = ""  # LlamaIndex caches a parser's results by its fields
    _nlp: Any = PrivateAttr()

    def __init__(self, nlp: Any, **settings: Any) -> None:
        settings["pipeline"] = sha256(nlp.to_bytes(exclude=["vocab"])).hexdigest()
        super().__init__(**settings)
        self._nlp = nlp

    @classmethod
    def class_name(cls) -> str:
        return "ChunkNodeParser"

    def _parse_nodes(
        self, nodes: Sequence[BaseNode], show_progress: bool = False, **_: Any
    ) -> list[BaseNode]:
        parts: list[BaseNode] = []
        texts = ((node.get_content(MetadataMode.NONE), node) for node in nodes)
        for doc, source in self._nlp.pipe(texts, as_tuples=True):
            found = chunks(doc, self.max_chars, min_probability=self.min_probability)
            splits = [chunk.text for chunk in found]
            built: list[Any] = build_nodes_from_splits(splits, source, id_func=self.id_func)
            for node, chunk in zip(built, found, strict=True):
                node.start_char_idx, node.end_char_idx = chunk.start, chunk.end
                node.metadata.update(entity_metadata(chunk))
                node.excluded_embed_metadata_keys = [*node.excluded_embed_metadata_keys, *ENTITY_KEYS]
                node.excluded_llm_metadata_keys = [*node.excluded_llm_metadata_keys, *ENTITY_KEYS]
            parts += built
        return parts

    def _postprocess_parsed_nodes(self, nodes: list[Any], *more: Any, **named: Any) -> list[BaseNode]:
        """LlamaIndex would search the document for each node's text, and may find another place."""
        places = [(node.start_char_idx, node.end_char_idx) for node in nodes]
        finished: list[Any] = super()._postprocess_parsed_nodes(nodes, *more, **named)
        for node, place in zip(finished, places, strict=True):
            node.start_char_idx, node.end_char_idx = place
        return finished
