"""Writes resources/model.bin, which resource.h describes: model data, start values and the variable table.

Little-endian. After the header come the model block, the start block, the variables, the failures, the fallbacks
and the texts.
"""

import struct
import zlib

from fmu_components.core.layout import Variable
from fmu_components.export.blueprint import Blueprint

FORMAT_VERSION = 2
_MAGIC = b"JOUNCE\r\n"
_CHECKED_HEADER = struct.Struct("<32s40sd6Q")  # binary key, GUID, longest step, the length of each section
_VARIABLE = struct.Struct("<ddIIQ")  # minimum, maximum, slot, role, name
_FAILURE = struct.Struct("<qQ")  # status, text
_FALLBACK = struct.Struct("<4d8I")  # as in unconnected.h
_NO_SLOT = 2**32 - 1
_FIXED, _TUNABLE, _INPUT, _CALCULATED, _DERIVED = range(5)


def _role(variable: Variable) -> int:
    if variable.causality == "parameter":
        return _TUNABLE if variable.declared.tunable else _FIXED
    return _INPUT if variable.causality == "input" else _DERIVED if variable.state else _CALCULATED


def _fallbacks(blueprint: Blueprint) -> bytes:
    references = {variable.name: index for index, variable in enumerate(blueprint.variables)}
    groups, rows = list(dict.fromkeys(each.group for each in blueprint.fallbacks)), []
    for each in blueprint.fallbacks:
        slots = (_NO_SLOT if slot is None else slot for slot in (each.target, each.source, each.gate))
        watched = references[each.input.name], each.input.slot, groups.index(each.group), each.waits
        rows.append(
            _FALLBACK.pack(each.value, each.threshold, each.window, each.idle, *watched, *slots, each.only_warns)
        )
    return b"".join(rows)


def resource_file(blueprint: Blueprint) -> bytes:
    model, start, variables, causes = blueprint.model, blueprint.start, blueprint.variables, blueprint.failures
    texts = bytearray()

    def text(words: str) -> int:
        position = len(texts)
        texts.extend(words.encode() + b"\0")
        return position

    table = b"".join(_VARIABLE.pack(*v.accepted, v.slot, _role(v), text(v.name)) for v in variables)
    failures = b"".join(_FAILURE.pack(status, text(cause)) for status, cause in causes.items())
    lengths = (len(model), len(start), len(variables), len(causes), len(texts), len(blueprint.fallbacks))
    header = _CHECKED_HEADER.pack(blueprint.library.key.encode(), blueprint.guid.encode(), blueprint.max_step, *lengths)
    checked, checksum = (header, model.data, start.data, table, failures, _fallbacks(blueprint), texts), 1
    for part in checked:
        checksum = zlib.adler32(part, checksum)
    return b"".join((_MAGIC, struct.pack("<II", FORMAT_VERSION, checksum), *checked))
