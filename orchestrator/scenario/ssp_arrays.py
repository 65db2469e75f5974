"""The array connectors of SSP 2.0, taken apart into their elements. Indices count from 1."""

import math
from collections.abc import Callable
from itertools import product

from fmu_components.core.errors import InputError
from orchestrator.master.fmu import MAX_ELEMENTS, element_name
from orchestrator.scenario.ssp_files import Element, Files, Value

Elements = dict[tuple[int, ...], str]
"""The names of a connector's elements by their indices, of which the last runs fastest. A scalar has one, with none."""


def stated_elements(connector: Element, files: Files, size_of: Callable[[str], float | None]) -> Elements:
    """Of a system's connector. `size_of` gives the value of another, which a dimension may name."""
    name, shape = files.text(connector, "name"), []
    for dimension in connector.iterfind("{*}Dimension"):
        sized_by = dimension.get("sizeConnector")
        size = size_of(sized_by) if sized_by else files.number(dimension, "size")
        if size is None or size % 1 or size < 0:
            raise files.error(f"a dimension of '{name}' has no whole number as its size", dimension)
        shape.append(int(size))
    if max(shape, default=0) > MAX_ELEMENTS or math.prod(shape) > MAX_ELEMENTS:
        raise files.error(f"'{name}' has more than the limit of {MAX_ELEMENTS:,} elements", connector)
    if not shape:
        return {(): name}
    return {indices: element_name(name, indices) for indices in product(*(range(1, size + 1) for size in shape))}


def _shape_in_words(elements: Elements) -> str:
    shape = [str(len(set(indices))) for indices in zip(*elements)]
    return "a scalar" if () in elements else f"an array of {' by '.join(shape) or 0}"


def _chosen(connection: Element, side: str, elements: Elements, files: Files) -> Elements:
    if not (given := connection.get(f"{side}Indices", "").split()):
        return elements
    indices = tuple(int(each) if each.isdecimal() and len(each) < 10 else -1 for each in given)
    if indices not in elements:
        name = connection.get(f"{side}Connector")
        cause = f"'{name}' is {_shape_in_words(elements)}, and has no element {' '.join(given)}"
        raise files.error(f"{cause}; indices count from 1" if 0 in indices else cause, connection)
    return {(): elements[indices]}


def joined_elements(connection: Element, start: Elements, end: Elements, files: Files) -> list[tuple[str, str]]:
    """The pairs of names that a connection joins."""
    start, end = _chosen(connection, "start", start, files), _chosen(connection, "end", end, files)
    if _shape_in_words(start) != _shape_in_words(end) or len(start) != len(end):
        names = connection.get("startConnector"), connection.get("endConnector")
        cause = f"'{names[0]}' is {_shape_in_words(start)}, but '{names[1]}' is {_shape_in_words(end)}"
        raise files.error(cause, connection)
    return list(zip(start.values(), end.values()))


def element_value(value: Value, name: str, position: int, size: int) -> Value:
    """From what is bound to the whole of `name`. One value stands for all."""
    if len(value.elements) not in (1, size):
        cause = f"{name[:200]} takes {size} value{'s' * (size != 1)}, but {len(value.elements)} are bound to it"
        raise InputError(cause, value.where)
    return value._replace(elements=(value.elements[position % len(value.elements)],))
