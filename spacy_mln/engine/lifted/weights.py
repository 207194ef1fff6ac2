"""Learned weights and their file: one number per formula and choice of constants for its + variables."""

import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np

from spacy_mln.engine.lifted.observations import Vocabulary
from spacy_mln.errors import MlnError
from spacy_mln.logic.spelling import format_expression, format_product, spell
from spacy_mln.logic.syntax import Formula

FORMAT = 1


class FormulaWeights(NamedTuple):
    types: tuple[str, ...]  # of the + variables
    constants: np.ndarray  # symbol ids, one row per + variable and one column per weight
    values: np.ndarray


@dataclass
class Weights:
    labels: tuple[str, ...] = ()
    by_formula: dict[str, FormulaWeights] = field(default_factory=dict)

    def __len__(self) -> int:
        return sum(len(entry.values) for entry in self.by_formula.values())

    def to_bytes(self, vocabulary: Vocabulary) -> bytes:
        used: dict[str, set[str]] = {}
        for entry in self.by_formula.values():
            for type_name, ids in zip(entry.types, entry.constants, strict=True):
                names = vocabulary[type_name].names
                used.setdefault(type_name, set()).update(names[id_] for id_ in np.unique(ids))
        # Sorting makes the file independent of the order in which the vocabulary met its constants.
        listed = {type_name: sorted(names) for type_name, names in sorted(used.items())}
        positions = {}
        for type_name, names in listed.items():
            positions[type_name] = np.zeros(len(vocabulary[type_name].names), np.int32)
            positions[type_name][vocabulary[type_name].ids(names)] = np.arange(len(names))
        constants, values = [np.zeros(0, np.int32)], [np.zeros(0, np.float32)]
        for entry in self.by_formula.values():
            rows = [positions[name][ids] for name, ids in zip(entry.types, entry.constants, strict=True)]
            order = np.lexsort(rows[::-1]) if rows else np.arange(len(entry.values))
            constants += [row[order] for row in rows]
            values.append(entry.values[order])
        header = {
            "format": FORMAT,
            "labels": self.labels,
            "constants": listed,
            "formulas": [[text, entry.types, len(entry.values)] for text, entry in self.by_formula.items()],
        }
        narrowest = np.min_scalar_type(max(map(len, listed.values()), default=0))  # unpacks sooner
        return pack(
            header,
            constants=np.concatenate(constants).astype(narrowest),
            values=np.concatenate(values).astype(np.float16),
        )

    @classmethod
    def from_bytes(cls, content: bytes, vocabulary: Vocabulary, source: str) -> "Weights":
        header, arrays = unpack(content, source, FORMAT)
        try:
            ids = {name: vocabulary[name].ids(names) for name, names in header["constants"].items()}
            constants, values = arrays["constants"].astype(np.int32), arrays["values"].astype(np.float32)
            weights = cls(tuple(header["labels"]))
            for text, types, count in header["formulas"]:
                rows = constants[: len(types) * count].reshape(len(types), count)
                for row, type_name in zip(rows, types, strict=True):
                    row[:] = ids[type_name][row]
                weights.by_formula[text] = FormulaWeights(tuple(types), rows, values[:count].reshape(count))
                constants, values = constants[rows.size :], values[count:]
        except (KeyError, IndexError, TypeError, ValueError) as error:
            raise MlnError(f"{source} is damaged: its parts do not fit together ({error})") from None
        return weights

    def lines(self, formulas: Sequence[Formula], vocabulary: Vocabulary) -> Iterator[str]:
        """Each learned weight before its formula, largest first, in rule syntax."""
        spelled = cache(spell)
        for formula in formulas:
            if (entry := self.by_formula.get(formula.text)) is None:
                continue
            yield f"// {formula.text}"
            order = np.argsort(-np.abs(entry.values), kind="stable")
            slots = {name: f"\0{number}\1" for number, name in enumerate(formula.per_constant)}
            text = format_product(formula.factor, format_expression(formula.expression, slots), slots)
            pattern = text.translate({0: "{", 1: "}", 123: "{{", 125: "}}"})
            columns = [
                [spelled(vocabulary[type_name].names[id_]) for id_ in ids[order].tolist()]
                for type_name, ids in zip(entry.types, entry.constants, strict=True)
            ]
            for value, *constants in zip(entry.values[order].tolist(), *columns, strict=True):
                yield f"{value:.4f} {pattern.format(*constants)}"


def pack(header: dict, **arrays: np.ndarray) -> bytes:
    """An .npz archive of the arrays and a JSON header."""
    buffer = io.BytesIO()
    encoded = np.frombuffer(json.dumps(header).encode(), np.uint8)
    np.savez_compressed(buffer, header=encoded, **arrays)  # type: ignore[arg-type]
    return buffer.getvalue()


def unpack(content: bytes, source: str, newest_format: int) -> tuple[dict, dict[str, np.ndarray]]:
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(content)) as archive:
            arrays = dict(archive)
        header = json.loads(arrays.pop("header").tobytes())
        version = int(header["format"])
    except Exception:  # zipfile, zlib, numpy and json each have errors of their own
        raise MlnError(f"{source} is damaged: restore it from a copy, or train again") from None
    if version > newest_format:
        raise MlnError(
            f"{source} has format {version}, newer than this release's {newest_format}: upgrade spacy-mln"
        )
    return header, arrays
