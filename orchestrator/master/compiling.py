"""Compiles the C sources of another tool's FMU that lacks a binary.

Of the FMU's text, the compiler's command line gets only the paths of its own files. Its definitions go into a header.
"""

import importlib.metadata
import io
import os
import posixpath
import re
import zipfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fmu_components.core.cache import cached, digest
from fmu_components.core.errors import BuildError, InputError
from fmu_components.export.platforms import Platform, Target, universal
from fmu_components.export.tools import KilledError, compile_c, fmi_functions, fmi_headers, run_zig
from orchestrator.master import build_description
from orchestrator.master.build_description import BuildConfiguration, SourceFileSet, read_build_configuration
from orchestrator.master.fmu import Fmu

_LENIENT = (
    *("-w", "-fcommon", "-fno-strict-aliasing", "-fwrapv", "-ffp-contract=off", "-Wno-date-time", "-Wno-implicit-int"),
    *("-Wno-implicit-function-declaration", "-Wno-int-conversion", "-Wno-incompatible-pointer-types"),
)
"""What older compilers let pass."""
_INCLUDED_C = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*["<](?:[^">\n]*[/\\])?([^">/\\\n]+\.c)[">]', re.MULTILINE)
_PREFIX = re.compile(rb"#[ \t]*define[ \t]+FMI[23]_FUNCTION_PREFIX[ \t]+(\w+)")
_COMPILE_ERROR = re.compile(r"^(.+?):(\d+):\d+: (?:fatal )?error: (.*)", re.MULTILINE)
_LINK_ERROR = re.compile(r"(undefined|duplicate) symbol(?: definition)?: (\S+)")


class _Build:
    """Of one FMU's binary, for one target."""

    def __init__(self, fmu: Fmu, identifier: str, platform: Platform, target: Target) -> None:
        self.folder, self.identifier, self.version = fmu.folder.resolve(), identifier, fmu.version
        self.target, self.suffix = target, platform.suffix
        (self.platform_name,) = platform._replace(targets=(target,)).folders(3)
        self.configuration: BuildConfiguration = read_build_configuration(self.folder, identifier, self.platform_name)
        static_libraries = [*self.folder.glob(f"binaries/{self.platform_name}*/*")]
        self.libraries = [each for each in sorted(static_libraries) if self._is_named_library(each)]
        files = {*self.folder.glob("sources/**/*"), *self.libraries}
        for each in self.configuration.sets:
            files.update(each.files, *(folder.glob("*.h") for folder in each.include_folders))
        self.contents = {file: file.read_bytes() for file in sorted(files) if file.is_file()}

    def _is_named_library(self, file: Path) -> bool:
        names = {file.name, file.stem, file.stem.removeprefix("lib")}
        return file.suffix in (".a", ".lib") and not names.isdisjoint(self.configuration.libraries)

    def _in_fmu(self, file: Path) -> str:
        return file.relative_to(self.folder).as_posix()

    def cache_name(self) -> str:
        tools = [importlib.metadata.version(tool) for tool in ("ziglang", "fmpy")]
        code = [Path(file).read_bytes() for file in (__file__, build_description.__file__)]
        listed = [self._in_fmu(file) for each in self.configuration.sets for file in each.files]
        contents = (digest(self._in_fmu(file), content) for file, content in self.contents.items())
        key = digest(*tools, *code, self.identifier, str(self.version), repr(listed), *contents)
        return f"imported/{key}-{self.target.zig}{self.suffix}"

    def _header(self, file_set: SourceFileSet) -> str:
        """Sources may put a prefix before the FMI functions, which a shared library must not have."""
        lines = [f"#define {name} {value}" for name, value in file_set.definitions.items()]
        texts = ["\n".join(lines).encode(), *self.contents.values()]
        prefixes = {prefix.decode() for text in texts for prefix in _PREFIX.findall(text)}
        if self.identifier.isidentifier():
            prefixes.add(f"{self.identifier}_")
        lines += [f"#define {each}{name} {name}" for each in sorted(prefixes) for name in fmi_functions(self.version)]
        lines.append(f"#define FMI{self.version}_OVERRIDE_FUNCTION_PREFIX")
        if self.suffix == ".dll":
            lines.append(f"#define FMI{self.version}_Export __declspec(dllexport)")
        return "\n".join(lines) + "\n"

    def _flags(self, file_set: SourceFileSet, header: Path) -> list[str]:
        """FMI 2.0 cannot name include folders, so all that have headers are searched, after the system's."""
        header.write_text(self._header(file_set), encoding="utf-8")
        flags = ["-target", self.target.zig, "-O2", "-g0", "-fPIC", *_LENIENT, "-include", str(header)]
        flags += ["-std=gnu2x" if file_set.is_c23 else "-std=gnu17", f"-ffile-prefix-map={self.folder}=."]
        named = [*file_set.include_folders, self.folder / "sources", fmi_headers()]
        flags += [f"-I{folder}" for folder in named]
        for folder in sorted({file.parent for file in self.contents if file.suffix == ".h"} - set(named)):
            flags += ["-idirafter", str(folder)]
        return flags

    def _outermost(self, files: list[Path]) -> list[Path]:
        """Without those that another of them includes, as an all.c does."""
        included = {name for file in files for name in _INCLUDED_C.findall(self.contents[file])}
        return [file for file in files if file.name.encode() not in included]

    def _objects(self, jobs: dict[Path, list[str]], scratch: Path, *, are_needed: bool) -> list[str]:
        """`jobs` has the flags of each file. One that does not compile is left out, unless they `are_needed`."""

        def compile_one(file: Path) -> str | None:
            output = scratch / f"{digest(str(file))}.o"
            command = ["cc", *jobs[file], "-c", "-x", "c", str(file), "-o", str(output)]
            try:
                run_zig(command, scratch / "objects", scratch)
            except BuildError as error:
                if are_needed or isinstance(error, KilledError):
                    raise
                return None
            return str(output)

        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            return [output for output in pool.map(compile_one, jobs) if output]

    def _link(self, objects: list[str], output: Path) -> None:
        """A file of our own refers to an FMI function, so that sources without one fail here."""
        function, anchor = f"fmi{self.version}GetVersion", output.with_name("anchor.c")
        anchor.write_text(f"const char *{function}(void);\nconst char *(*jounce_anchor)(void) = {function};\n")
        flags = {
            ".so": ["-Wl,-z,defs", "-Wl,-Bsymbolic", "-lpthread", "-ldl"],
            ".dylib": ["-install_name", f"@rpath/{output.name}"],
            ".dll": [],
        }
        files = [str(anchor), *objects, *map(str, self.libraries)]
        compile_c(["-shared", *files, *flags[self.suffix]], self.target, output, input_errors=_LINK_ERROR)

    def make(self, output: Path) -> None:
        """If the listed files lack a symbol, the FMU's other C files serve as a library."""
        scratch, sets = output.parent, self.configuration.sets
        flags = [self._flags(each, scratch / f"definitions{number}.h") for number, each in enumerate(sets)]
        listed = {file: own for each, own in zip(sets, flags) for file in each.files}
        every = {file: flags[0] for file in self.contents if file.suffix == ".c"} | listed
        needed = {file: every[file] for file in self._outermost(list(listed or every))}
        objects = self._objects(needed, scratch, are_needed=True)
        try:
            self._link(objects, output)
        except BuildError as error:
            others = {file: own for file, own in every.items() if file not in needed}
            spare = self._objects(others, scratch, are_needed=False) if "undefined symbol" in str(error) else []
            if not spare:
                raise
            run_zig(["ar", "rcs", str(scratch / "spare.a"), *spare], scratch / "objects", scratch)
            self._link([*objects, str(scratch / "spare.a")], output)

    def cause(self, said: str) -> str:
        """The first error of the compiler or the linker."""
        if found := _COMPILE_ERROR.search(said):
            file = Path(found[1])
            name = self._in_fmu(file) if file.is_relative_to(self.folder) else file.name
            return f"{name}:{found[2]}: {found[3].strip()}"
        if not (found := _LINK_ERROR.search(said)):
            return said.replace(f"{self.folder}{os.sep}", "")[:500]
        symbol = found[2].removeprefix("_") if self.suffix == ".dylib" else found[2]
        cause = f"{symbol} is defined " + ("nowhere" if found[1] == "undefined" else "twice")
        if place := self._first_mention(symbol):
            cause = f"{place}: {cause}"
        libraries = ", ".join(self.configuration.libraries)
        return f"{cause}; the FMU asks for the libraries {libraries}" if libraries else cause

    def _first_mention(self, symbol: str) -> str | None:
        word = re.compile(rb"\b%b\b" % re.escape(symbol.encode()))
        for file, content in self.contents.items():
            if file.suffix == ".c" and (found := word.search(content)):
                line = content.count(b"\n", 0, found.start()) + 1
                return f"{self._in_fmu(file)}:{line}"
        return None


def _compiled(fmu: Fmu, build: _Build, announce: Callable[[str], None]) -> bytes:
    def make(output: Path) -> None:
        platform, options = build.platform_name, " ".join(build.configuration.unused_options)
        without = f", without its options {options}" if options else ""
        announce(f"Compiling the sources of {fmu.path.name} for {platform}{without}. Later runs use the cache.")
        try:
            build.make(output)
        except KilledError:
            raise
        except BuildError as error:
            raise InputError(f"its sources do not compile for {platform}: {build.cause(str(error))}") from None

    return cached(build.cache_name(), make).read_bytes()


def compile_missing(fmu: Fmu, identifier: str, platform: Platform, announce: Callable[[str], None]) -> None:
    """Adds the platform's binary to the unpacked FMU, if it has none but has C sources. FMI 1.0 describes no build."""
    if fmu.version == 1 or not fmu.missing_binary(identifier, platform) or not (fmu.folder / "sources").is_dir():
        return
    try:
        builds = [_Build(fmu, identifier, platform, target) for target in platform.targets]
        if not any(file.suffix.lower() == ".c" for file in builds[0].contents):
            return
        binaries = [_compiled(fmu, build, announce) for build in builds]
    except InputError as error:
        raise error.replace(location=fmu.where) from None
    for folder in platform.folders(fmu.version):
        file = fmu.folder / "binaries" / folder / f"{identifier}{platform.suffix}"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(universal(binaries) if len(binaries) > 1 else binaries[0])


def with_compiled_binaries(fmu: Fmu) -> bytes:
    """The .fmu file, with what `compile_missing` has added."""
    with io.BytesIO(fmu.path.read_bytes()) as content:
        with zipfile.ZipFile(content, "a") as archive:
            packed = {posixpath.normpath(name.replace("\\", "/")) for name in archive.namelist()}
            for file in sorted(fmu.folder.glob("binaries/*/*")):
                name = file.relative_to(fmu.folder).as_posix()
                if file.is_file() and name not in packed:
                    archive.writestr(zipfile.ZipInfo(name), file.read_bytes(), zipfile.ZIP_DEFLATED)
        return content.getvalue()
