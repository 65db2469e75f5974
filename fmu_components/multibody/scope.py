"""Where a group of parts sits, and what its names mean."""

from dataclasses import dataclass, field
from typing import Any, Literal

from fmu_components.core.errors import suggestion
from fmu_components.core.schema import Schema
from fmu_components.core.vectors import ZERO, Vec3
from fmu_components.multibody.description import Parts, Point

Section = Literal["points", "bushings", "bodies", "joints", "springs"]
_NOUNS = {"points": "point", "bushings": "bushing", "bodies": "body", "joints": "joint", "springs": "spring"}


@dataclass
class Scope:
    """A name is looked up in the scope's own parts, then in its parent's. `child.name` reaches into a child."""

    parts: Parts
    label: str = ""
    parent: "Scope | None" = None
    origin: Vec3 = ZERO
    mirror: float = 1.0
    """-1 reflects the parts in the x-z plane."""
    children: dict[str, "Scope"] = field(default_factory=dict)

    def qualified(self, name: str) -> str:
        return f"{self.label}.{name}" if self.label else name

    def _own(self, section: Section) -> dict[str, tuple["Scope", str]]:
        names = [*getattr(self.parts, section), *(self.parts.links if section == "bodies" else ())]
        return {name: (self, name) for name in names}

    def _visible(self, section: Section) -> dict[str, tuple["Scope", str]]:
        inner = {
            f"{key}.{name}": at for key, child in self.children.items() for name, at in child._own(section).items()
        }
        return (self.parent._visible(section) if self.parent else {}) | inner | self._own(section)

    def find(self, section: Section, name: str, user: Schema, key: str) -> tuple["Scope", str]:
        """The scope that has `name`, and the name there. An error points at `key` of `user`."""
        visible = self._visible(section)
        found = visible.get(name) or next((at for own, at in visible.items() if own.lower() == name.lower()), None)
        if not found:
            raise user.error(f"there is no {_NOUNS[section]} '{name}'; {suggestion(name, visible)}", key)
        return found

    def full_name(self, section: Section, name: str, user: Schema, key: str) -> str:
        if section == "bodies" and name.lower() == "ground":
            return "ground"
        scope, own = self.find(section, name, user, key)
        return scope.qualified(own)

    def spec(self, section: Section, name: str, user: Schema, key: str) -> Any:
        scope, own = self.find(section, name, user, key)
        return getattr(scope.parts, section)[own]

    def direction(self, vector: tuple[float, float, float]) -> Vec3:
        return Vec3(vector[0], self.mirror * vector[1], vector[2])

    def point(self, point: Point, user: Schema, key: str) -> Vec3:
        if isinstance(point, str):
            scope, own = self.find("points", point, user, key)
            return scope.point(scope.parts.points[own], user, key)
        return self.origin + self.direction(point)
