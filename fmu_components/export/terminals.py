"""The ports of an FMU, and terminalsAndIcons.xml, in which FMI 3.0 calls them terminals."""

from collections.abc import Iterable
from typing import NamedTuple

from lxml import etree

from fmu_components.core.layout import Variable


class Terminal(NamedTuple):
    name: str
    kind: str
    """The class of the port."""
    members: tuple[str, ...]
    """Each is the variable of that name below the terminal's."""


def terminals_of(variables: Iterable[Variable]) -> list[Terminal]:
    """A signal of a port takes its causality from the port's direction, and declares none."""
    members: dict[tuple[str, str], list[str]] = {}
    for variable in variables:
        if variable.declared.causality is None and variable.home:
            port, field, _ = variable.home
            start = f"{variable.name}.".rindex(f".{field}.")
            members.setdefault((variable.name[:start], type(port).__name__), []).append(variable.name[start + 1 :])
    return [Terminal(name, kind, tuple(names)) for (name, kind), names in members.items()]


def terminals_file(terminals: list[Terminal]) -> bytes:
    """They match as buses, since most signals of a port are optional."""
    root = etree.Element("fmiTerminalsAndIcons", fmiVersion="3.0")
    listing = etree.SubElement(root, "Terminals")
    for name, kind, members in terminals:
        terminal = etree.SubElement(listing, "Terminal", name=name, matchingRule="bus", terminalKind=f"jounce.{kind}")
        for member in members:
            attributes = {"variableName": f"{name}.{member}", "memberName": member, "variableKind": "signal"}
            etree.SubElement(terminal, "TerminalMemberVariable", attributes)
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True))
