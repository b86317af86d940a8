"""Wraps a function so that neither a test nor a traceback can tell."""

import glob
import pathlib
import sys
from typing import Any, Callable

from spx_owners import HERE, os

# Warnings skip frames with such a file name, so one raised on import still points at the importer.
HIDDEN = "<spx importlib._bootstrap>"
# In some versions of Python, these classes took their own references to functions of `os` when they were loaded.
EARLY_HOLDERS = list(filter(None, [getattr(pathlib, "_NormalAccessor", None), getattr(glob, "_StringGlobber", None)]))


def caller() -> Any:
    """The frame that made the watched call."""
    frame = sys._getframe(1)
    while frame.f_back and (frame.f_code.co_filename == HIDDEN or frame.f_code.co_filename.startswith(HERE)):
        frame = frame.f_back
    return frame


def after_each_call(observe: Callable[..., None], owner: Any, name: str, note: Callable[..., None]) -> None:
    """Records each call of a function. `note` gets the result, or `None` if it raised, and then the arguments."""
    original = getattr(owner, name)

    class Watched:
        """Not a function, so that a class that stores it does not turn it into a method."""

        def __call__(self, *args: Any, **options: Any) -> Any:
            __tracebackhide__ = True
            result = None
            try:
                result = original(*args, **options)
                return result
            finally:
                observe(lambda: note(result, *args, **options))

        def __getattr__(self, attribute: str) -> Any:
            return getattr(original, attribute)

        def __reduce__(self) -> Any:
            return getattr, (owner, name)

    Watched.__call__.__code__ = Watched.__call__.__code__.replace(co_filename=HIDDEN)
    watched = Watched()
    setattr(owner, name, (lambda *args, **options: watched(*args, **options)) if isinstance(owner, type) else watched)
    for holder in EARLY_HOLDERS:
        if getattr(holder, name, None) is original:
            setattr(holder, name, watched)
    for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks, os.supports_effective_ids):
        if original in supported:
            supported.add(watched)
