"""The nodes, elements and node sets of an Abaqus or CalculiX input file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from fmu_components.core.errors import InputError, Location
from fmu_components.reading.numbers import parse_number
from fmu_components.reading.text import read_text
from fmu_components.structure.importing.model import MAX_DOF

MAX_BYTES = 200_000_000
_MAX_INCLUDES = 200
_REFUSED = ("system", "ngen", "nfill", "ncopy", "nmap", "transform", "elgen", "elcopy")
"""They make, move or turn nodes and elements."""
_SHAPES = {
    r"C3D(4|10)\D*": "tetrahedron",
    r"(?:C3D|SC)(6|15)\D*": "wedge",
    r"(?:C3D|SC|CSS)(8|20)\D*": "brick",
    r"(?:S|STRI|M3D)(3|6)(?:[A-Z].*|5)?": "triangle",
    r"(?:S|M3D)(4|8|9)(?:[A-Z].*)?": "quadrilateral",
    r"(?:B3|PIPE3|T3D)\d.*": "line",
}


@dataclass
class Deck:
    nodes: dict[int, list[float]] = field(default_factory=dict)
    elements: dict[str, list[list[int]]] = field(default_factory=dict)
    """The nodes of each, by shape. The shape of other types is ""."""
    sets: dict[str, list[int]] = field(default_factory=dict)


@dataclass
class _Block:
    keyword: str
    options: dict[str, str]
    where: Location
    rows: list[tuple[Location, str]] = field(default_factory=list)


def _fields(line: str) -> list[str]:
    return [word.strip().strip('"') for word in line.rstrip(", \t").split(",")]


def _label(word: str, where: Location) -> int:
    if not (word.isascii() and word.isdecimal() and len(word) < 11):
        raise InputError(f"'{word[:40]}' is not the number of a node or an element", where)
    return int(word)


def _numbers(words: list[str], where: Location) -> list[float]:
    try:
        return [parse_number(word) if word else 0.0 for word in words]
    except ValueError as error:
        raise InputError(str(error), where) from None


def _read_blocks(path: Path, blocks: list[_Block], opened: list[Path]) -> None:
    opened.append(path)
    for number, raw in enumerate(read_text(path, MAX_BYTES).split("\n"), 1):
        if not (line := raw.strip()) or line.startswith("**"):
            continue
        where = Location(path, number)
        if not line.startswith("*"):
            if blocks:
                blocks[-1].rows.append((where, line))
            continue
        keyword, *words = _fields(line[1:])
        pairs = (word.partition("=") for word in words)
        options = {key.strip().lower(): value.strip(' "') for key, _, value in pairs}
        if (keyword := keyword.lower().replace(" ", "")) != "include":
            blocks.append(_Block(keyword, options, where))
        if "input" in options and keyword in ("include", "node", "element", "nset"):
            if len(opened) > _MAX_INCLUDES:
                raise InputError(f"the input includes itself, or more than {_MAX_INCLUDES} files", where)
            _read_blocks(opened[0].parent / options["input"].replace("\\", "/"), blocks, opened)


def _add_nodes(deck: Deck, block: _Block) -> None:
    if block.options.get("system", "r").lower() != "r":
        raise InputError("only Cartesian coordinates are read", block.where)
    members = deck.sets.setdefault(block.options["nset"].lower(), []) if "nset" in block.options else []
    for where, line in block.rows:
        first, *words = _fields(line)
        if (label := _label(first, where)) in deck.nodes:
            raise InputError(f"node {label} is defined twice; write the input without parts and assemblies", where)
        if len(words) not in (1, 2, 3, 6):
            raise InputError("expected a node's number, then x, y and z", where)
        deck.nodes[label] = [*_numbers(words, where), 0.0, 0.0][:3]
        members.append(label)
        if len(deck.nodes) > MAX_DOF // 3:
            raise InputError(f"the mesh has more nodes than the limit of {MAX_DOF} DOF allows", where)


def _shape(kind: str) -> tuple[str, int | None]:
    """And the number of nodes, where the type's name gives it."""
    for pattern, shape in _SHAPES.items():
        if match := re.fullmatch(pattern, kind.upper()):
            return shape, int(match[1]) if match.groups() else None
    return "", None


def _elements(block: _Block, count: int | None) -> Iterator[list[int]]:
    numbers: list[int] = []
    for index, (where, line) in enumerate(block.rows, 1):
        numbers += [_label(word.rpartition(".")[2] if count is None else word, where) for word in _fields(line)]
        goes_on = len(numbers) <= count if count else line.endswith(",")
        if goes_on and index < len(block.rows):
            continue
        if count and len(numbers) != count + 1:
            raise InputError(f"an element of this type has {count} nodes, not {len(numbers) - 1}", where)
        yield numbers[1:]
        numbers = []


def _add_set(deck: Deck, block: _Block) -> None:
    members = deck.sets.setdefault(block.options.get("nset", "").lower(), [])
    for where, line in block.rows:
        words = [word for word in _fields(line) if word]
        if "generate" in block.options:
            numbers = [_label(word, where) for word in words]
            first, last, step = [*numbers, 1][:3] if len(numbers) in (2, 3) else (0, 0, 0)
            if not step or last < first:
                raise InputError("expected the first node, the last, and a step", where)
            span = range(first, last + 1, step)
            members += [label for label in min(span, deck.nodes, key=len) if label in span and label in deck.nodes]
        else:
            for word in words:
                known = deck.sets.get(word.lower())
                members += {*known} if known is not None else [_label(word.rpartition(".")[2], where)]


def _place(deck: Deck, instance: _Block, labels: list[int]) -> None:
    """An instance is shifted, then turned about the axis through two points."""
    positions = np.array([deck.nodes[label] for label in labels]).reshape(-1, 3)
    for index, (where, line) in enumerate(instance.rows):
        values = np.array(_numbers(_fields(line), where))
        if (index, len(values)) == (0, 3):
            positions = positions + values
        elif (index, len(values)) == (1, 7) and (axis := values[3:6] - values[:3]).any():
            turn = Rotation.from_rotvec(values[6] * axis / np.linalg.norm(axis), degrees=True)
            positions = values[:3] + turn.apply(positions - values[:3])
        else:
            raise InputError("expected a line with the instance's shift, then one with its axis and angle", where)
    deck.nodes.update(zip(labels, positions.tolist()))


def read_deck(path: Path) -> Deck:
    deck, blocks, instance = Deck(), list[_Block](), None
    _read_blocks(path, blocks, [])
    for block in blocks:
        if block.keyword in _REFUSED:
            raise InputError(f"*{block.keyword.upper()} is not read; give plain nodes in global axes", block.where)
        if block.keyword == "node":
            _add_nodes(deck, block)
        elif block.keyword == "element":
            shape, count = _shape(block.options.get("type", ""))
            deck.elements.setdefault(shape, []).extend(_elements(block, count))
        elif block.keyword == "nset":
            _add_set(deck, block)
        elif block.keyword == "instance":
            if instance:
                raise InputError("a second instance; write the input without parts and assemblies", block.where)
            instance = block
        elif block.keyword == "endinstance" and instance:
            _place(deck, instance, list(deck.nodes))
    if not deck.nodes or not any(deck.elements.values()):
        raise InputError("is not an input file with a mesh: it needs *NODE and *ELEMENT", Location(path))
    return deck
