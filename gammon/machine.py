"""The machine that the work runs on: its name for the records, and its memory."""

import platform

import psutil
from llvmlite.binding import get_host_cpu_name


def hardware() -> str:
    return f"{platform.system()} {platform.machine()}, {get_host_cpu_name()}"


def free_bytes() -> int:
    return psutil.virtual_memory().available


def check_memory(needed: int, what: str, remedy: str) -> None:
    """Refuse work that cannot fit, before any of it is done."""
    if needed > (free := free_bytes()):
        raise MemoryError(f"{what} needs {needed / 1e9:,.1f} GB, and {free / 1e9:.1f} GB is free: {remedy}")
