"""Keeps compiled code by the content of its source, under `.spx/`.

Python and pytest trust a `.pyc` by its source's size and its time to the second, so a quick edit would run the old code.
"""

import marshal
import sys
import warnings
from _io import FileIO
from importlib.machinery import SourceFileLoader
from importlib.util import MAGIC_NUMBER, source_hash
from posix import getpid, replace, stat
from types import CodeType
from typing import Callable


def compiled(folder: str, key: tuple, source: bytes, make: Callable[[], CodeType]) -> CodeType:
    """One file for each key holds the code of its latest source. A damaged one is a miss."""
    identity = repr((MAGIC_NUMBER, sys.version, sys.flags.optimize, key)).encode(errors="replace")
    path, made_from = f"{folder}/{source_hash(identity).hex()}", source_hash(identity + source)
    try:
        with FileIO(path) as file:
            kept = file.readall()
        if kept[:8] == source_hash(made_from + kept[8:]):
            return marshal.loads(kept[8:])
    except OSError:
        pass
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        code = make()
    # The project's filters may turn a warning into an error, and must get to see it on each run.
    if raised:
        return make()
    content, temporary = marshal.dumps(code), f"{path}.{getpid()}"
    try:
        with FileIO(temporary, "w") as file:
            file.write(source_hash(made_from + content) + content)
        replace(temporary, path)
    except OSError:
        pass
    return code


def keep_modules(folder: str) -> None:
    """For every module that has no `.pyc` to be trusted. Called before any other is imported."""
    to_code = SourceFileLoader.source_to_code

    def source_to_code(self: SourceFileLoader, source: bytes, path: str, *args: object, **options: object) -> CodeType:
        __tracebackhide__ = True
        if type(self) is not SourceFileLoader or not isinstance(source, bytes) or options:
            return to_code(self, source, path, *args, **options)
        return compiled(folder, (path,), source, lambda: to_code(self, source, path, *args))

    SourceFileLoader.source_to_code = source_to_code


def distrust_own_files(folder: str, is_own: Callable[..., bool]) -> None:
    """Passes over the `.pyc` files of the project's code, and keeps what pytest makes of assertions."""
    import pytest
    from _pytest.assertion import rewrite

    get_code, read_pyc, rewrite_test = SourceFileLoader.get_code, rewrite._read_pyc, rewrite._rewrite_test

    def get_code_from_source(self: SourceFileLoader, name: str) -> CodeType:
        path = self.get_filename(name)
        return self.source_to_code(self.get_data(path), path) if is_own(path, name) else get_code(self, name)

    def rewrite_once(path: object, config: pytest.Config) -> tuple:
        __tracebackhide__ = True

        def read() -> bytes:
            with FileIO(str(path)) as file:
                return file.readall()

        def make() -> CodeType:
            code = rewrite_test(path, config)[1]
            if read() != source:
                warnings.warn(f"{path} changed while it was compiled")
            return code

        key, source = (str(path), pytest.__version__, config.getini("enable_assertion_pass_hook")), read()
        return stat(path), compiled(folder, key, source, make)

    SourceFileLoader.get_code = get_code_from_source
    rewrite._read_pyc = lambda source, *rest: None if is_own(str(source)) else read_pyc(source, *rest)
    rewrite._rewrite_test = rewrite_once
