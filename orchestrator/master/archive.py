"""Unpacking an .fmu or .ssp file that someone else made."""

import lzma
import re
import shutil
import stat
import zipfile
import zlib
from pathlib import Path

from fmu_components.core.errors import InputError, Location

MAX_BYTES = 4_000_000_000
MAX_MEMBERS = 100_000


def _parts(member: zipfile.ZipInfo, where: Location) -> list[str]:
    name = member.filename.replace("\\", "/")
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if name.startswith("/") or any(re.search(r":|^\.[. ]+$", part) for part in parts):
        raise InputError(f"is refused, because its member '{member.filename}' lies outside its folder", where)
    if stat.S_ISLNK(member.external_attr >> 16):
        raise InputError(f"is refused, because its member '{member.filename}' is a link", where)
    return parts


def unpack_archive(path: Path, folder: Path) -> Path:
    """Nothing is written unless every member belongs inside `folder`."""
    where = Location(path)
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            if len(members) > MAX_MEMBERS or sum(member.file_size for member in members) > MAX_BYTES:
                raise InputError(
                    f"unpacks to more than the limit of {MAX_BYTES / 1e9:g} GB or {MAX_MEMBERS} files", where
                )
            targets = [folder.joinpath(*_parts(member, where)) for member in members]
            for member, target in zip(members, targets):
                is_folder = member.filename.endswith(("/", "\\"))
                (target if is_folder else target.parent).mkdir(parents=True, exist_ok=True)
                if not is_folder:
                    with archive.open(member) as content, target.open("wb") as file:
                        shutil.copyfileobj(content, file)
                    if member.external_attr >> 16 & stat.S_IXUSR:
                        target.chmod(0o755)
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError) as error:
        raise InputError(f"is corrupt, or not a ZIP archive: {error}", where) from error
    except OSError as error:
        raise InputError(f"cannot be unpacked: {error.strerror or error}", where) from error
    return folder
