"""Keeps Cutline's own process small. A program that imports Cutline manages its memory itself."""

import ctypes
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
"""Other systems' allocators give freed memory back by themselves."""
_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8


def share_heaps() -> None:
    """Let threads reuse what others have freed. glibc gives each a heap of its own, which never shrinks."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, 4 * 2**20)


def trim_heap() -> None:
    """Give freed memory back to the system."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
