"""Links each module to those that it imports, and notes what runs while the project's modules load."""

import re
import sys
from sys import gettrace, settrace
from types import CodeType, FrameType
from typing import Any, Callable, Dict, Iterable, List, Optional, Set

from spx_native import CFFI, KEEP_TO_PYTHON, is_observable
from spx_owners import inode_of, os, owner_of, scope_of, source_of
from spx_recorder import MAIN, Recorder

# Code that takes modules straight from `sys.modules` makes no import that could be seen.
# To store one there, or to ask for its own module or that of an object in hand, reaches nothing new.
READS_SYS_MODULES = re.compile(
    rb"(?<!not in )sys\.modules(?!\[[^\]\n]*\]\s*=[^=]|(\[|\.get\()(__name__|[\w.]+\.__module__)[\]),])|from sys import .*modules"
)
STAT_PARTS = {"mode": re.compile(rb"\bst_mode\b|\bos\.access\b"), "time": re.compile(rb"\b(st_|get)[mc]time")}
ATTRIBUTE = re.compile(rb"\.(\w+)")


def file_of(module: Any) -> Optional[str]:
    file = getattr(module, "__dict__", {}).get("__file__")
    return file if isinstance(file, str) else None


class Imports:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        # Kept apart, because a module can replace itself in `sys.modules`.
        self.own_modules: Dict[str, str] = {}
        self.loaded_first: Set[str] = set()
        # For each of the project's modules, its functions that ran while some module was loading.
        self.ran_on_load: Dict[str, Set[str]] = {}
        self.loading: List[FrameType] = []
        # One object, so that it can be told from a debugger's.
        self.tracer = self.trace

    def is_own(self, file: str, module: Optional[str] = None) -> bool:
        is_own = owner_of(file)[0] == "own"
        if is_own and module:
            self.own_modules[module] = file
        return is_own

    def note_import(self, name: str, names_from: Iterable[str], importer: Optional[str]) -> None:
        """`importer` is the file with the import statement. A computed import has none, and goes by the stack."""
        parts = name.split(".")
        imported = [".".join(parts[: n + 1]) for n in range(len(parts))] + [f"{name}.{item}" for item in names_from]
        files = [file_of(sys.modules.get(key)) or self.own_modules.get(key) for key in imported]
        targets = {scope_of(file) for file in files if file} - {""}
        if importer is None or owner_of(importer)[0] == "own":
            targets.update("name " + key for key in imported)
        scopes = [scope_of(importer)] if importer else self.recorder.callers()
        for target in targets:
            if scopes[0] == MAIN:
                # pytest imports each test module itself, and that must not make it everybody's input.
                self.recorder.link(self.recorder.running() if os.path.isabs(target) else scopes[1:], target)
            elif target not in CFFI or scopes[0] not in KEEP_TO_PYTHON:
                self.recorder.link(scopes, target)

    def find_spec(self, name: str, path: Optional[List[str]], target: Any = None) -> None:
        """First on `sys.meta_path`, to see where a new file could answer an import. Finds nothing itself."""
        self.recorder.observe(self.note_search, name, sys.path if path is None else path)

    def note_search(self, name: str, folders: Iterable[str]) -> None:
        recorder, stem = self.recorder, name.rpartition(".")[2]
        callers = recorder.callers() if self.ran_on_load else [MAIN]
        is_asked_by_project = callers[0] != MAIN
        # The search happens once, and counts for whoever imports that name later.
        scopes = callers + ["name " + name] if is_asked_by_project else [MAIN]
        for folder in map(os.path.abspath, folders):
            kind = owner_of(os.path.join(folder, "_"))[0]
            if (kind == "own" and not folder.endswith(".zip")) or (is_asked_by_project and folder.endswith("-packages")):
                recorder.add(scopes, "lookup", folder, stem)
                if os.path.isdir(os.path.join(folder, stem)):
                    recorder.add(scopes, "lookup", os.path.join(folder, stem), "__init__")
                # The search ends here, and pytest puts a folder on the path for each folder of tests.
                if os.path.isfile(os.path.join(folder, stem + ".py")):
                    break

    def note_exec(self, code: CodeType) -> None:
        """Calls are traced only while one of the project's modules loads, so that tests run at full speed."""
        if code.co_name != "<module>" or not code.co_filename.endswith(".py"):
            return
        kind, file = owner_of(code.co_filename)
        if kind == "own":
            self.ran_on_load.setdefault(file, set())
            if gettrace() is None:
                settrace(self.tracer)

    def trace(self, frame: FrameType, event: str, _: Any) -> Optional[Callable[..., Any]]:
        if event == "call":
            code = frame.f_code
            ran = self.ran_on_load.get(code.co_filename)
            if ran is not None and code.co_name != "<module>":
                ran.add(code.co_name)
            elif code.co_name == "<module>" and owner_of(code.co_filename)[0] == "own":
                self.loading.append(frame)
                frame.f_trace_lines = False
                return self.tracer
        elif event == "return" and frame in self.loading:
            self.loading.remove(frame)
            if not self.is_loading(frame.f_back):
                settrace(None)
        return None

    def is_loading(self, frame: Optional[FrameType]) -> bool:
        """Whether the frame runs for a module's top level, with no import statement in between, which traces afresh."""
        while frame and frame not in self.loading and frame.f_code.co_name != "watched_import":
            frame = frame.f_back
        return frame in self.loading

    def finish(self) -> None:
        recorder = self.recorder
        recorder.add([MAIN], "read", os.path.realpath(sys.executable), inode_of(sys.executable))
        # Installing a package is enough to make it a plugin.
        for folder in filter(lambda folder: str(folder).endswith("-packages"), map(os.path.abspath, sys.path)):
            recorder.add([MAIN], "list", folder, inode_of(folder))
        linked = {event[1] for events in list(recorder.events.values()) for event in list(events) if event[0] == "uses"}
        for key, module in list(sys.modules.items()):
            file = file_of(module)
            kind, name = owner_of(file) if file else ("python", "")
            if kind in ("own", "package") or key == "_pytest._version":
                # Plugins, and whatever no import accounts for, count for every file.
                is_shared = name not in linked or (kind == "package" and key in self.loaded_first)
                recorder.add([MAIN if is_shared else name], "read", os.path.abspath(file), inode_of(file))
                if file.endswith((".so", ".pyd")) and not is_observable(key, file):
                    recorder.add([name], "unobservable", "it uses the native extension " + key)
        for scope in linked:
            if os.path.isabs(scope):
                self.note_source(scope)
        recorder.link(["django"], "every module")
        for file in self.own_modules.values():
            recorder.link(["every module"], os.path.abspath(file))
        for file, names in self.ran_on_load.items():
            if file.startswith(recorder.root) and file not in recorder.writers:
                seen = names | {name.rpartition(".")[2] for name in self.imported_by(file)}
                recorder.add([MAIN], "load-effects", file, " ".join(sorted(filter(str.isidentifier, seen))))

    def imported_by(self, file: str) -> List[str]:
        targets = [event[1] for event in self.recorder.events.get(file, ()) if event[0] == "uses"]
        return [target[len("name ") :] for target in targets if target.startswith("name ")]

    def note_source(self, file: str) -> None:
        """What only a module's text can tell."""
        recorder, source = self.recorder, source_of(file)
        recorder.add([file], "read", file, inode_of(file))
        for writer in recorder.writers.get(file, ()):
            recorder.link([file], writer)
        if READS_SYS_MODULES.search(source):
            recorder.link([file], "every module")
        for part, pattern in STAT_PARTS.items():
            if pattern.search(source):
                recorder.add([file], "stat-part", part)
        self.link_submodules(file, source)

    def link_submodules(self, file: str, source: bytes) -> None:
        recorder = self.recorder
        if file.endswith("__init__.py") and b"__getattr__" in source:
            for module in self.own_modules.values():
                if os.path.dirname(file) in (os.path.dirname(module), os.path.dirname(os.path.dirname(module))):
                    recorder.link([file], os.path.abspath(module))
        # `import app` is enough for `app.cart.total`, once any other module has imported `app.cart`.
        packages = [name for name in self.imported_by(file) if self.own_modules.get(name, "").endswith("__init__.py")]
        attributes = {word.decode() for word in ATTRIBUTE.findall(source)} if packages else ()
        for package in packages:
            for name in {f"{package}.{word}" for word in attributes} & self.own_modules.keys():
                recorder.link([file], os.path.abspath(self.own_modules[name]))
                packages.append(name)
