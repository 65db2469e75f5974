"""FMPy inspects its own methods for each instance, to learn the FMI functions' types. That is most of a run's start."""

from typing import Any, ClassVar

from fmpy import fmi2


class FMU2Slave(fmi2.FMU2Slave):
    """Takes the types from the first instance. FMPy tells the version of FMI by the name of the class."""

    _prototypes: ClassVar[dict[str, tuple[Any, Any, Any]]] = {}

    def _loadFunctions(self) -> None:
        if not self._prototypes:
            super()._loadFunctions()
            loaded = getattr(self, "_functions", {})
            self._prototypes.update({name: (f.argnames, f.argtypes, f.restype) for name, f in loaded.items()})
            return
        for name, prototype in self._prototypes.items():
            function = self._functions[name] = getattr(self.dll, name)
            function.argnames, function.argtypes, function.restype = prototype
