"""Writes an FMU's own documentation/index.html."""

import importlib.metadata
import math

from fmu_components.core.layout import Variable
from fmu_components.export.blueprint import Blueprint
from fmu_components.export.kind import CO_SIMULATION
from fmu_components.export.platforms import Platform

_STYLE = "body { font: 15px/1.4 sans-serif; margin: 2em } td, th { text-align: left; padding: 0 1.5em 0 0 }"
_CONVENTIONS = (
    "Axes follow ISO 8855: x forward, y left, z up. Quaternions are scalar first. Each variable's description gives "
    "its axes or its sign."
)
_CALLS = (
    "Outputs are valid in initialization mode, and after that change only in a step. "
    "A value that the importer sets overrides the start value. Every error is logged with its cause."
)
_UNCONNECTED = (
    "An input that has only ever been 0, or its start value, is taken to be unconnected. Where that would do harm, as "
    "at an inlet valve, it acts as if nothing were there, or is reported if nothing can take its place. One warning is "
    "logged. To mean such a value from the start, add 1e-9."
)
_SECTIONS = {"input": "Inputs", "output": "Outputs", "parameter": "Parameters"}


def _row(variable: Variable) -> list[str]:
    declared, start = variable.declared, "" if variable.causality == "output" else f"{variable.start:g}"
    fixed = " (fixed once initialization has ended)" if not declared.tunable else ""
    return [variable.name, declared.unit, start, declared.description + fixed]


def documentation(blueprint: Blueprint, platforms: list[Platform], needs: str) -> bytes:
    from lxml import html
    from lxml.html import builder as tag

    version, folders = importlib.metadata.version("jounce"), ", ".join(platform.folder for platform in platforms)
    paragraphs = [blueprint.description, *blueprint.remarks, _CONVENTIONS]
    if blueprint.kind.interface == CO_SIMULATION:
        paragraphs.append(_CALLS)
    if blueprint.inside.saves_states:
        paragraphs.append("State can be saved, restored and serialized.")
    if blueprint.fallbacks:
        paragraphs.append(_UNCONNECTED)
    if math.isfinite(blueprint.max_step):
        paragraphs.append(f"A step longer than {blueprint.max_step * 1e3:g} ms is cut into equal parts.")
    paragraphs.append(f"An FMU for {blueprint.kind}, made by Jounce {version}, with binaries for {folders}. {needs}")
    body = tag.BODY(tag.H1(blueprint.identifier), *map(tag.P, paragraphs))
    for causality, title in _SECTIONS.items():
        if rows := [_row(variable) for variable in blueprint.variables if variable.causality == causality]:
            header = tag.TR(*map(tag.TH, ("Name", "Unit", "Start", "Description")))
            body.extend([tag.H2(title), tag.TABLE(header, *(tag.TR(*map(tag.TD, row)) for row in rows))])
    page = tag.HTML(tag.HEAD(tag.META(charset="utf-8"), tag.TITLE(blueprint.identifier), tag.STYLE(_STYLE)), body)
    return bytes(html.tostring(page, doctype="<!doctype html>", encoding="utf-8"))
