"""A LangChain document transformer."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from spacy.language import Language

from spacy_mln.adapters.metadata import entity_metadata
from spacy_mln.coref.results.chunking import MAX_CHARS, chunks
from spacy_mln.errors import install_hint

try:
    from langchain_core.documents import BaseDocumentTransformer, Document
except ImportError as error:
    raise ImportError(f"This adapter needs LangChain: {install_hint('langchain')}") from error


@dataclass
class ChunkTransformer(BaseDocumentTransformer):
    nlp: Language
    max_chars: int = MAX_CHARS
    min_probability: float | None = None

    def transform_documents(self, documents: Sequence[Document], **kwargs: Any) -> list[Document]:
        parts = []
        for doc, source in self.nlp.pipe(((each.page_content, each) for each in documents), as_tuples=True):
            for chunk in chunks(doc, self.max_chars, min_probability=self.min_probability):
                own = {"start_index": chunk.start, "end_index": chunk.end, **entity_metadata(chunk)}
                parts.append(Document(chunk.text, metadata=deepcopy(source.metadata) | own))
        return parts
