"""What an FMU says about compiling its sources: buildDescription.xml, or the `SourceFiles` of FMI 2.0."""

import posixpath
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lxml import etree

from fmu_components.core.errors import InputError

_OTHER_LANGUAGES = (".cpp", ".cc", ".cxx", ".c++", ".f", ".f90", ".for", ".rs", ".s", ".asm")
_MACRO = re.compile(r"[A-Za-z_]\w*(\([\w, .]*\))?", re.ASCII)
_OPTION = re.compile(r"""(?:[^\s"]|"[^"]*")+""")


@dataclass
class SourceFileSet:
    """C files that are compiled alike. Every path is that of a file or folder in the FMU."""

    files: list[Path]
    definitions: dict[str, str] = field(default_factory=dict)
    include_folders: list[Path] = field(default_factory=list)
    is_c23: bool = False


@dataclass
class BuildConfiguration:
    sets: list[SourceFileSet]
    libraries: list[str] = field(default_factory=list)
    unused_options: list[str] = field(default_factory=list)
    """Of `compilerOptions`, all but definitions and include folders."""


def _parse(file: Path) -> Any:
    try:
        return etree.fromstring(file.read_bytes(), etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise InputError(f"is corrupt: {file.name} cannot be read: {error.msg}", code="unreadable") from error


class _Reader:
    def __init__(self, folder: Path) -> None:
        self._members = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*"))}
        self._in_any_case = {name.lower(): path for name, path in self._members.items()}
        self.unused_options: list[str] = []

    def find(self, name: str) -> Path | None:
        """From sources/, or else from the top. A name that was written on Windows may have any case and backslashes."""
        for start in "sources", "":
            member = posixpath.normpath(posixpath.join(start, name.replace("\\", "/")))
            if path := self._members.get(member) or self._in_any_case.get(member.lower()):
                return path
        return None

    def c_files(self, elements: list[Any]) -> list[Path]:
        """Some tools list their headers too."""
        files = []
        for name in (element.get("name", "") for element in elements):
            if name.lower().endswith(_OTHER_LANGUAGES):
                raise InputError(f"its source '{name}' is not C, which is all that Jounce compiles; ask for a binary")
            if name.lower().endswith(".c"):
                if not (file := self.find(name)):
                    raise InputError(f"it lists the source '{name}', which is not in the FMU", code="missing")
                files.append(file)
        return list(dict.fromkeys(files))

    def source_file_set(self, element: Any) -> SourceFileSet:
        """An optional definition counts if it has a value. An include folder that the FMU lacks holds nothing."""
        definitions = {
            each.get("name", ""): each.get("value", "1")
            for each in element.iterfind("PreprocessorDefinition")
            if each.get("optional") not in ("true", "1") or each.get("value")
        }
        folders = [each.get("name", "") for each in element.iterfind("IncludeDirectory")]
        options = re.sub(r"(?<!\S)([-/][DI])\s+", r"\1", element.get("compilerOptions", ""))
        for option in _OPTION.findall(options):
            if option.startswith(("-D", "/D")):
                name, equals, value = option[2:].partition("=")
                definitions[name] = value if equals else "1"
            elif option.startswith(("-I", "/I")):
                folders.append(option[2:].strip('"'))
            else:
                self.unused_options.append(option)
        for name, value in definitions.items():
            if not _MACRO.fullmatch(name) or re.search(r"[\r\n]|\\\s*$", value):
                raise InputError(f"buildDescription.xml, line {element.sourceline}: '{name}' is no C macro of one line")
        found = [folder for folder in map(self.find, folders) if folder]
        return SourceFileSet(
            self.c_files(element.findall("SourceFile")), definitions, found, element.get("language") == "C23"
        )


def _matching(root: Any, identifier: str, platform: str) -> Any:
    """The one for this platform, with or without an ABI, or else the one for any."""
    own = root.xpath("BuildConfiguration[@modelIdentifier=$identifier]", identifier=identifier)
    by_platform = {each.get("platform", ""): each for each in reversed(own)}
    with_abi = sorted(name for name in by_platform if name.startswith(f"{platform}-"))
    for name in platform, "", *with_abi:
        if name in by_platform:
            return by_platform[name]
    others = f"; it has {', '.join(sorted(by_platform))}" if own else ""
    raise InputError(f"its buildDescription.xml has no configuration of {identifier} for {platform}{others}")


def read_build_configuration(folder: Path, identifier: str, platform: str) -> BuildConfiguration:
    """Of an unpacked FMU, for a platform such as x86_64-linux. It has no files if the FMU lists none."""
    reader = _Reader(folder)
    if file := reader.find("buildDescription.xml"):
        configuration = _matching(_parse(file), identifier, platform)
        sets = [reader.source_file_set(each) for each in configuration.iterfind("SourceFileSet")]
        libraries = [each.get("name", "") for each in configuration.iterfind("Library")]
        return BuildConfiguration(sets or [SourceFileSet([])], libraries, reader.unused_options)
    root = _parse(folder / "modelDescription.xml")
    listed = root.xpath("*[@modelIdentifier=$identifier]/SourceFiles/File", identifier=identifier)
    return BuildConfiguration([SourceFileSet(reader.c_files(listed))])
