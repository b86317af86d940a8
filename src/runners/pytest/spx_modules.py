"""Imports test modules that pytest alone gets wrong: dotted names, and one name used in several nodes."""

import importlib.util
import os
import sys
from types import ModuleType
from typing import Any, Dict, List, Optional, Tuple

import pytest
from _pytest.assertion import rewrite


def import_base(file: str) -> Tuple[str, List[str]]:
    """The folder that pytest puts on `sys.path` for a file, and the packages between the two."""
    folder, packages = os.path.dirname(file), []
    while os.path.isfile(os.path.join(folder, "__init__.py")) and os.path.basename(folder).isidentifier():
        folder, package = os.path.split(folder)
        packages.insert(0, package)
    return folder, packages


class DottedModule(pytest.Module):
    """A file such as `test_login.unit.py`, which Python would take for a module in a package `test_login`."""

    def _getobj(self) -> ModuleType:
        base, packages = import_base(str(self.path))
        if base not in sys.path:
            sys.path.insert(0, base)
        name = ".".join(packages + [self.path.stem.replace(".", "_")])
        if packages:
            importlib.import_module(".".join(packages))
        hook = self.config.pluginmanager.rewrite_hook
        loader = hook if isinstance(hook, rewrite.AssertionRewritingHook) else None
        spec = importlib.util.spec_from_file_location(name, str(self.path), loader=loader)
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        self.config.pluginmanager.consider_module(module)
        return module


class TestModules:
    """Gives each tests folder its own modules, where two have a `helpers.py` or a `test_api.py` each."""

    def __init__(self) -> None:
        self.current: Optional[str] = None
        self.set_aside: Dict[str, Dict[str, ModuleType]] = {}

    def enter(self, file: str) -> None:
        base = import_base(file)[0]
        if base == self.current:
            return
        self.current = base
        own = self.set_aside.setdefault(base, {})
        if base in sys.path:
            sys.path.insert(0, sys.path.pop(sys.path.index(base)))
        for name in {entry.split(".")[0] for entry in os.listdir(base)} & set(sys.modules):
            owner = self.base_of(sys.modules[name])
            if owner != base and owner in self.set_aside:
                for key in [key for key in sys.modules if key.split(".")[0] == name]:
                    self.set_aside[owner][key] = sys.modules.pop(key)
        for key in [key for key in own if key not in sys.modules]:
            sys.modules[key] = own.pop(key)

    @staticmethod
    def base_of(module: ModuleType) -> Optional[str]:
        file = getattr(module, "__file__", None)
        return import_base(file)[0] if file else None


def as_arguments(files: List[str]) -> List[str]:
    """pytest reads `[` in an argument as the start of a parameter id, so such a file is reached through a folder above."""
    arguments = [os.path.dirname(file.split("[")[0]) if "[" in file else file for file in map(os.path.relpath, files)]
    return [os.path.join(".", argument) for argument in dict.fromkeys(arguments)]


class OnlyFiles:
    """Keeps the collection of a folder to the files that were asked for."""

    def __init__(self, job: Dict[str, Any]) -> None:
        self.wanted = set()
        for path in [] if job["listOnly"] else job["files"]:
            while path not in self.wanted:
                self.wanted.add(path)
                path = os.path.dirname(path)

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Any) -> Optional[bool]:
        return str(collection_path) not in self.wanted if self.wanted else None
