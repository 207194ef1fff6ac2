"""Records in chunks: the unit of work, and of what a killed run keeps."""

import json
from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import NamedTuple

from spacy_mln.bulk.records import BadRecord, Pause, Record

CHUNK_BYTES = 100_000  # a fraction of a second's work
CHUNK_RECORDS = 500


class Chunk(NamedTuple):
    number: int
    records: list[Record | BadRecord]

    def size(self) -> int:
        return sum(record.size for record in self.records)

    def digest(self) -> str:
        return sha256(json.dumps(self.records).encode()).hexdigest()


class Result(NamedTuple):
    content: bytes
    documents: int
    problems: list[str]


def chunked(items: Iterable[Record | BadRecord | Pause], cut_at_pauses: bool) -> Iterator[Chunk | Pause]:
    """Unless it is cut at pauses, the same input always falls into the same chunks."""
    chunk, size = Chunk(0, []), 0
    for item in items:
        paused = isinstance(item, Pause) and cut_at_pauses
        if not isinstance(item, Pause):
            chunk.records.append(item)
            size += item.size
        if chunk.records and (paused or size >= CHUNK_BYTES or len(chunk.records) >= CHUNK_RECORDS):
            yield chunk
            chunk, size = Chunk(chunk.number + 1, []), 0
        if isinstance(item, Pause):
            yield item
    if chunk.records:
        yield chunk
