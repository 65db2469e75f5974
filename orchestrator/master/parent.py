"""A child process's line to its parent."""

import os
import sys
from pathlib import Path


def hide_input() -> None:
    """Move `sys.stdin` to a descriptor of its own, and leave an empty standard input to native code and children.

    While a thread waits on standard input, Windows holds up any library that inspects it on loading.
    """
    standard = sys.stdin.fileno()
    pipe = os.fdopen(os.dup(standard))
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), standard)
    sys.stdin = pipe
