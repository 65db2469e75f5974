import re

import pytest

from fmu_components.core.errors import InputError
from fmu_components.core.layout import pack
from fmu_components.core.shipped import TIRE
from fmu_components.tire.tir import read_tir

SHIPPED = TIRE.find("205_60R15")
TEXT = SHIPPED.read_text()


def changed(text=TEXT, **values):
    for key, value in values.items():
        text, count = re.subn(rf"(?m)^{key} = .*$", "" if value is None else f"{key} = {value}", text)
        assert count == 1
    return text


def read(tmp_path, content):
    (path := tmp_path / "tire.tir").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_tir(path)


@pytest.mark.parametrize(
    "content",
    [
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.lower(),
        TEXT.replace(" = ", "\t=\t").replace("\n", " $ größe\n").encode("cp1252"),
        changed(PDX1="1,0422"),
        changed(
            **{"LENGTH": "'mm'", "FORCE": "'kN'", "UNLOADED_RADIUS": 313.5, "WIDTH": 205, "RIM_RADIUS": 190.5},
            **{"LONGVL": 16700, "VXLOW": 1000, "FNOMIN": 4, "INFLPRES": 2.2e-4, "NOMPRES": 2.2e-4, "BOTTOM_OFFST": 10},
            **{"VERTICAL_STIFFNESS": 0.209651, "VERTICAL_DAMPING": 5e-5, "BOTTOM_STIFF": 2},
            **{"LONGITUDINAL_STIFFNESS": 0.358066, "LATERAL_STIFFNESS": 0.102673},
        ),
    ],
    ids=["bom and crlf", "utf-16", "lower case", "tabs and comments", "decimal comma", "mm and kN"],
)
def test_other_spellings_read_like_the_clean_file(tmp_path, content):
    assert pack(read(tmp_path, content)[0]) == pytest.approx(pack(read_tir(SHIPPED)[0]), rel=1e-12)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (changed(FITTYP=70), r"tire.tir:\d+: FITTYP 70 is not Magic Formula"),
        (changed(PDX1=None), "no value for PDX1"),
        (changed(PDX1="1.o4"), r"tire.tir:\d+: PDX1: '1.o4' is not a number"),
        (changed(FNOMIN="4,000"), "ambiguous"),
        (changed(RBY1=None), "no combined-slip coefficients"),
        (changed(UNLOADED_RADIUS=313.5), r"check \[UNITS\]"),
        (changed(LENGTH="'furlong'"), "LENGTH unit 'furlong'"),
        (changed(PKY1=15.3), "ISO axes"),
        (TEXT + "PDX1 = 2\n", "PDX1 is 2 here but 1.0422 at"),
        (TEXT + "PDX3 0.5\n", "expected `KEY = value`"),
        ("% another format\nR_0 = 0.3;\n", "not a TeimOrbit"),
    ],
    ids=range(11),
)
def test_bad_files_are_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_what_is_assumed_is_listed(tmp_path):
    notes = " ".join(read(tmp_path, changed(VERTICAL_STIFFNESS=1, TYRESIDE="'UNKNOWN'", QSY1=None))[1])
    assert all(key in notes for key in ("VERTICAL_STIFFNESS", "TYRESIDE", "QSY1"))
    assert read_tir(SHIPPED)[1] == []
