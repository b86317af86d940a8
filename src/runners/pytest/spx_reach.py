"""Tells the recorder what pytest gives a test file without any import: conftest files, plugins and fixtures."""

import inspect
import sys
from typing import Any, Dict

from _pytest.config import PytestPluginManager
from _pytest.fixtures import FixtureDef

from spx_imports import Imports, file_of
from spx_owners import os, owner_of, scope_of
from spx_recorder import MAIN, Recorder

# pytest calls these hooks of a `conftest.py` only for the files below it. Any other acts on the whole run.
LOCAL_HOOKS = {
    "pytest_" + name
    for name in "runtest_setup runtest_call runtest_teardown runtest_makereport generate_tests pyfunc_call"
    " ignore_collect collect_file pycollect_makemodule pycollect_makeitem assertrepr_compare".split()
}


class Reach:
    def __init__(self, recorder: Recorder, imports: Imports) -> None:
        self.recorder = recorder
        self.imports = imports
        self.conftests: Dict[str, None] = {}
        self.watch_conftests()
        self.watch_fixtures()

    def watch_conftests(self) -> None:
        original = PytestPluginManager._importconftest

        def import_conftest(manager: Any, path: Any, *args: Any, **options: Any) -> Any:
            self.conftests[str(path)] = None
            with self.recorder.working_for(str(path)):
                return original(manager, path, *args, **options)

        PytestPluginManager._importconftest = import_conftest

    def watch_fixtures(self) -> None:
        """pytest calls `execute` for each use, also when it has the value already."""
        original = FixtureDef.execute

        def execute(fixture: Any, *args: Any, **options: Any) -> Any:
            __tracebackhide__ = True
            self.recorder.observe(self.note_fixture, fixture)
            if fixture.scope == "function":
                return original(fixture, *args, **options)
            scope = f"fixture {id(fixture)}"
            self.recorder.link(self.recorder.running(), scope)
            with self.recorder.working_for(scope):
                return original(fixture, *args, **options)

        FixtureDef.execute = execute

    def note_fixture(self, fixture: Any) -> None:
        code = getattr(inspect.unwrap(fixture.func), "__code__", None)
        if code and owner_of(code.co_filename)[0] == "own":
            # What such a fixture sets up stays in place for the files of other folders.
            is_for_all = fixture.scope == "session" and getattr(fixture, "_autouse", True)
            self.recorder.link([MAIN] if is_for_all else self.recorder.running(), scope_of(code.co_filename))

    def pytest_plugin_registered(self, plugin: Any) -> None:
        self.recorder.observe(self.note_plugin, plugin)

    def note_plugin(self, plugin: Any) -> None:
        file = file_of(plugin if inspect.ismodule(plugin) else sys.modules.get(type(plugin).__module__))
        if file is None:
            return
        if inspect.ismodule(plugin) and os.path.basename(file) == "conftest.py":
            hooks = {name for name in vars(plugin) if name.startswith("pytest_") and callable(vars(plugin)[name])}
            if hooks <= LOCAL_HOOKS:
                return
        # A package that was there before the first test file is everybody's input already.
        if owner_of(file)[0] == "own" or (scope_of(file) and self.imports.loaded_first):
            self.recorder.link([MAIN], scope_of(file))

    def pytest_collectstart(self) -> None:
        self.imports.loaded_first = self.imports.loaded_first or set(sys.modules)

    def finish(self) -> None:
        recorder = self.recorder
        recorder.state.is_busy = True
        tests = [scope for scope in recorder.events if scope.startswith("test ")]
        for conftest in self.conftests:
            below = "test " + os.path.join(os.path.dirname(conftest), "")
            # pytest applies one from outside its root folder to every test.
            recorder.link([scope for scope in tests if scope.startswith(below)] or [MAIN], conftest)
        self.imports.finish()
        recorder.write()
