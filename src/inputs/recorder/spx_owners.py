"""Whose code a file is: the project's, a package's, pytest's or Python's own."""

import importlib.util
import os as patchable_os
from functools import lru_cache
from types import SimpleNamespace
from typing import Tuple

# Tests patch `os` and `os.path`, so the recorder works with copies of its own.
os = SimpleNamespace(**vars(patchable_os))
os.path = importlib.util.module_from_spec(importlib.util.find_spec("posixpath"))
os.path.__spec__.loader.exec_module(os.path)
os.path.os = os

STDLIB = os.path.dirname(os.__file__) + os.sep
HERE = os.path.dirname(__file__) + os.sep
RUNNER = {"_pytest", "pytest", "pluggy"}
# Parts of the standard library that keep what they read, and so need a scope like any other module.
CACHING_STDLIB = {"gettext", "zoneinfo", "mimetypes", "logging", "tempfile", "ssl", "linecache", "filecmp"}


@lru_cache(maxsize=None)
def owner_of(file: str) -> Tuple[str, str]:
    """(`own`, its path), (`package`, its name), (`runner`, "") or (`python`, its name)."""
    for marker in ("site-packages", "dist-packages"):
        inside = file.partition(os.sep + marker + os.sep)[2]
        if inside:
            package = inside.split(os.sep)[0].split(".")[0]
            return ("runner", "") if package in RUNNER else ("package", package)
    if file.startswith(HERE):
        return "runner", ""
    if file.startswith("<") or file.startswith(STDLIB):
        return "python", file[len(STDLIB) :].split(os.sep)[0].split(".")[0]
    return "own", os.path.abspath(file)


@lru_cache(maxsize=None)
def scope_of(file: str) -> str:
    """The scope that stands for a module's file. Empty for pytest, and for most of the standard library."""
    kind, name = owner_of(file)
    return name if kind in ("own", "package") or name in CACHING_STDLIB else ""


def inode_of(path: str) -> int:
    try:
        return os.stat(path).st_ino
    except (OSError, ValueError):
        return 0


@lru_cache(maxsize=None)
def source_of(file: str) -> bytes:
    if not file.endswith(".py") or not os.path.isfile(file):
        return b""
    with open(file, "rb") as source:
        return source.read()
