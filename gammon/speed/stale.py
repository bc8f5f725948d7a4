"""numba renews a cached kernel when its own file changes, but not when a kernel that it calls does."""

import re
from contextlib import suppress
from pathlib import Path

_DEFINES_KERNELS = re.compile(rb"^@(njit|kernel|inlined|compiled)\b", re.MULTILINE)


def forget_stale_kernels(package: Path) -> None:
    """Delete what was compiled before the latest edit of any kernel, so that the edit reaches every caller.

    This looks beside the source, where numba keeps its cache unless `NUMBA_CACHE_DIR` says otherwise.
    """
    edited = max(path.stat().st_mtime for path in package.rglob("*.py") if _DEFINES_KERNELS.search(path.read_bytes()))
    for index in package.rglob("*.nbi"):
        with suppress(OSError):  # another process was first, or the folder is read-only and so never edited
            if index.stat().st_mtime < edited:
                index.unlink()
