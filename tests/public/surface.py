"""What docs/public.md calls public, as the code has it today. Run this file to write it to pinned.txt."""

import importlib
import inspect
import re
import runpy
import typing
from pathlib import Path

import typer

import fmu_components
import orchestrator
from fmu_components import surroundings
from fmu_components.core.declaration import fields
from fmu_components.reading.schema import Schema
from orchestrator.api.editor_schema import KINDS
from orchestrator.cli import build, main

ROOT, PINNED = Path(__file__).parents[2], Path(__file__).with_name("pinned.txt")
FORMATS = {
    "yaml": "fmu_components.reading.document",
    "body": "fmu_components.structure.storage",
    "model.bin": "fmu_components.export.resource",
    "run": "orchestrator.results.recording",
    "ledger": "orchestrator.studies.ledger",
    "study": "orchestrator.studies.outputs",
    "comparison": "orchestrator.comparing.comparison",
    "linear": "orchestrator.linear.mat_file",
}


def signature(function):
    """Without the annotations, which name private modules."""
    whole = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in whole.parameters.values()]
    return str(whole.replace(parameters=bare, return_annotation=whole.empty)).replace(" ", "")


def members(kind):
    assigned = (
        re.findall(r"self\.([a-z]\w*) = ", inspect.getsource(kind.__init__)) if kind is orchestrator.Result else []
    )
    declared = fields(kind) if issubclass(kind, fmu_components.Struct | tuple) else ()
    if issubclass(kind, fmu_components.Struct) and kind.__name__ in surroundings.__all__:
        yield from declared.keys() & {"is_wanted"}
        return
    if issubclass(kind, orchestrator.Table):
        declared = inspect.get_annotations(kind)
    for name in dict.fromkeys([*declared, *assigned, *vars(kind)]):
        if not name.startswith("_"):
            yield name + (signature(member) if inspect.isfunction(member := vars(kind).get(name)) else "")


def public_names(package):
    return [*package.__all__, *(["list"] if package is orchestrator else [])]


def python_names():
    for package in orchestrator, fmu_components, surroundings:
        things = {name: getattr(package, name) for name in public_names(package)}
        yield (
            f"python {package.__name__}",
            [n + ("" if inspect.isclass(t) else signature(t)) for n, t in things.items()],
        )
        yield from ((f"python {name}", members(thing)) for name, thing in things.items() if inspect.isclass(thing))


def commands():
    jounce = typer.main.get_command(main.app)
    found = {"jounce": jounce, "build_fmus.py": typer.main.get_command(build.app)}
    for name, command in (found | {f"jounce {name}": each for name, each in jounce.commands.items()}).items():
        options = [each for each in command.params if each.param_type_name == "option"]
        places = [f"ARGUMENT{number + 1}" for number in range(len(command.params) - len(options))]
        yield f"command {name}", [*places, *(flag for each in options for flag in (*each.opts, *each.secondary_opts))]


def within(kind):
    yield kind
    if typing.get_origin(kind) is not typing.Literal:
        parts = typing.get_args(kind)
        for part in parts[:1] if typing.get_origin(kind) is typing.Annotated else parts:
            yield from within(part)


def keys(model, path, seen):
    """With the words that each takes. A section that occurs again is listed where it came first."""
    if model in seen:
        return
    seen.add(model)
    for name, field in model.model_fields.items():
        key, kinds = field.alias or name, list(within(field.annotation))
        words = [word for each in kinds if typing.get_origin(each) is typing.Literal for word in typing.get_args(each)]
        yield f"keys {path}", [f"{key}={word}" for word in words] or [key]
        for kind in kinds:
            if not typing.get_origin(kind) and inspect.isclass(kind) and issubclass(kind, Schema):
                yield from keys(kind, f"{path}.{key}", seen)


def variables():
    """Those that the reference lists, each with its unit."""
    for page, text in runpy.run_path(str(ROOT / "docs" / "make_reference.py"))["pages"]().items():
        for section in text.split("\n## ")[1:] if text.startswith("# Variables") else ():
            rows = re.findall(r"^\| `(.+?)` \| (.*?) \|", section, re.MULTILINE)
            yield f"fmu {page.removesuffix('.md')} {section.split()[0].lower()}", [f"{n}[{u}]" for n, u in rows]


def formats():
    yield "formats", [f"{name}={importlib.import_module(home).FORMAT_VERSION}" for name, home in FORMATS.items()]
    packet = (ROOT / "orchestrator" / "master" / "loop.c").read_text(encoding="utf-8")
    yield "formats", [f"udp={magic}" for magic in re.findall(r'"(JNC\d)"', packet)]


def shipped_names():
    """Users' files refer to them."""
    for kind, name, _ in orchestrator.list().rows:
        yield f"shipped {kind}", [name]


def surface():
    seen, found = set(), {}
    files = [each for kind, models in KINDS.items() for model in models for each in keys(model, kind, seen)]
    for heading, names in (*python_names(), *commands(), *files, *variables(), *formats(), *shipped_names()):
        found.setdefault(heading, {}).update(dict.fromkeys(name.replace(" ", "") for name in names))
    return "".join(f"{heading}: {' '.join(names)}\n" for heading, names in found.items() if names)


if __name__ == "__main__":
    PINNED.write_text(surface(), encoding="utf-8", newline="\n")
