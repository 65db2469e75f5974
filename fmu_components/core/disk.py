"""Telling a full disk from a fault of the input."""

import errno
import tempfile

from fmu_components.core.errors import JounceError


def is_disk_full(error: BaseException | None) -> bool:
    """Whether this error, or the one that it was raised from, is for lack of room."""
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return error is not None and is_disk_full(error.__cause__)


def temporary_folder_error(error: OSError) -> JounceError:
    cause = f"cannot write in the temporary folder {tempfile.gettempdir()}: {error.strerror}"
    return JounceError(f"{cause}. Set TMPDIR to another folder.")
