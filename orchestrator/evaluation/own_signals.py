"""The signals of one vehicle among several, under the names that they would have if it ran alone."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray


class OwnSignals(Mapping[str, NDArray[np.float64]]):
    def __init__(self, signals: Mapping[str, NDArray[np.float64]], prefix: str) -> None:
        self._signals = signals
        self._names = {name.removeprefix(prefix): name for name in signals if name == "time" or name.startswith(prefix)}

    def __getitem__(self, name: str) -> NDArray[np.float64]:
        return self._signals[self._names[name]]

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
