"""Preparing a built-in model, or taking it from an earlier run of this process in which it was given the same."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import Any, NamedTuple, cast

from fmu_components.core.component import Prepared
from fmu_components.vehicle.context import VehicleContext
from fmu_components.vehicle.model import Model, Settings, SlotSpec
from orchestrator.composition.memo import Made, Recent, fingerprint, noted

_VARIANTS = 4
"""Of one model with the same settings."""
_MAX_BYTES = 2_000_000


class _Watched:
    """Stands for a context, and notes the fields that are read."""

    def __init__(self, context: VehicleContext) -> None:
        self._context, self.fields_read = context, set[str]()

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self._context):
            return getattr(VehicleContext, name).__get__(self)
        self.fields_read.add(name)
        return getattr(self._context, name)


class _Variant(NamedTuple):
    fields: dict[str, bytes | None]
    """The fingerprints of those that it read from the context."""
    pickled: Made[bytes]


PREPARED = Recent[list[_Variant]](32)
_UNPICKLE: ContextVar[Callable[[bytes], Prepared]] = ContextVar("unpickle", default=pickle.loads)
_unpickle_once = lru_cache(maxsize=16)(pickle.loads)


@contextmanager
def sharing() -> Iterator[None]:
    """For callers who change nothing in a prepared model: they get the same object again, and not a copy."""
    token = _UNPICKLE.set(_unpickle_once)
    try:
        yield
    finally:
        _UNPICKLE.reset(token)


class Preparer:
    """For one context. Instances with the same settings share their source."""

    def __init__(self, context: VehicleContext) -> None:
        self._context = context
        self._fingerprints: dict[str, bytes | None] = {}
        self._shared: dict[tuple[str, str], Prepared | None] = {}

    def _fingerprint(self, field: str) -> bytes | None:
        if field not in self._fingerprints:
            self._fingerprints[field] = fingerprint(getattr(self._context, field))
        return self._fingerprints[field]

    def _fits(self, variant: _Variant) -> bool:
        is_alike = all(self._fingerprint(field) == was for field, was in variant.fields.items())
        return is_alike and variant.pickled.still_holds()

    def _prepare(self, model: Model, settings: Settings, own: list[Any]) -> Prepared | None:
        key = model.slot, fingerprint((model.name, own, list(settings.parameters), sorted(settings.model_fields_set)))
        variants = PREPARED.get(key) or []
        if known := next(filter(self._fits, variants), None):
            return _UNPICKLE.get()(known.pickled.value)
        context = _Watched(self._context)
        made = noted(lambda: model.prepare(settings, cast("VehicleContext", context)))
        fields = {field: self._fingerprint(field) for field in context.fields_read}
        if not (made.value and key[1] and all(fields.values())):
            return made.value
        if len(pickled := pickle.dumps(made.value)) > _MAX_BYTES:
            return made.value
        PREPARED.put(key, [_Variant(fields, Made(pickled, made.files, made.texts)), *variants][:_VARIANTS])
        return _UNPICKLE.get()(pickled)  # so that it has the fingerprint of later copies

    def prepared(self, model: Model, settings: Settings) -> Prepared | None:
        """A model that gives no FMU is asked each time, since it may refuse the slot's `parameters`."""
        own = [value for name, value in settings if name not in SlotSpec.model_fields]
        key = model.slot, repr(own)
        if self._shared.get(key) is None:
            self._shared[key] = self._prepare(model, settings, own)
        return self._shared[key]
