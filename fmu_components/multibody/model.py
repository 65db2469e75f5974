"""A mechanism's constant data, and its state."""

from fmu_components.core.declaration import Struct
from fmu_components.core.vectors import Vec3
from fmu_components.multibody.bodies import Body
from fmu_components.multibody.connections import Joint, JointData, LineData, LineElement
from fmu_components.multibody.flexible import Flexible, FlexibleData
from fmu_components.multibody.guides import GuideData
from fmu_components.multibody.hydromount import Hydromount, HydromountData
from fmu_components.multibody.hysteresis import Bumper, BumperData, Friction, FrictionData
from fmu_components.multibody.rotors import Rotor, RotorData
from fmu_components.multibody.rubber import Rubber, RubberData
from fmu_components.multibody.sparse import LinearSystem, Pivot


class MechanismData(Struct):
    gravity: Vec3
    spectral_radius: float
    joints: list[JointData]
    joint_batches: list[list[int]]
    """In groups that agree in their flags, and so can share SIMD lanes."""
    read_batches: list[list[int]]
    """Likewise the joints whose solved loads are read after a step. The others keep the predictor's."""
    mount_batches: list[list[int]]
    """Likewise those with rubber or fluid."""
    lines: list[LineData]
    read_lines: list[int]
    rotors: list[RotorData]
    levels: list[list[Pivot]]
    rubbers: list[RubberData]
    hydromounts: list[HydromountData]
    frictions: list[FrictionData]
    bumpers: list[BumperData]
    flexibles: list[FlexibleData]
    guides: list[GuideData]


class Mechanism(Struct):
    bodies: list[Body]
    """The first is the ground."""
    joints: list[Joint]
    lines: list[LineElement]
    rotors: list[Rotor]
    system: LinearSystem
    settling_weight: float
    rubbers: list[Rubber]
    hydromounts: list[Hydromount]
    frictions: list[Friction]
    bumpers: list[Bumper]
    flexibles: list[Flexible]
