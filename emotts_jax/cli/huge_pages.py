"""Asking glibc for huge pages, which it takes only from the environment that a process starts with."""

import os
import platform
import sys

_TUNABLES, _HUGE_PAGES = "GLIBC_TUNABLES", "glibc.malloc.hugetlb"


def restart_with_huge_pages() -> None:
    """Starts the same command again as the same process, unless the environment has made its choice.

    A train step's buffers are too large for glibc to keep, so a CPU would fault in their pages on every step.
    """
    tunables = os.environ.get(_TUNABLES, "")
    if _HUGE_PAGES not in tunables and platform.libc_ver()[0] == "glibc":
        asked = ":".join(filter(None, [tunables, f"{_HUGE_PAGES}=1"]))
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {_TUNABLES: asked})
