"""Records what each test file of one pytest process depends on, as the events of `events.ts`.

Python runs a module once and may cache what it reads, so the second file to use it is never seen doing so.
Therefore an event is charged to the running test file and also to every module on the stack, and each import,
even of a loaded module, links the importer to the imported. A file depends on all that it can reach.
"""

import _posixsubprocess
import builtins
import importlib._bootstrap
import importlib.util
import json
import os as patchable_os
import re
import socket
import sys
import threading
from functools import lru_cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Callable, Dict, Iterable, List, Optional, Set, Tuple

# Tests patch `os` and `os.path`, so the recorder works with copies of its own.
os = SimpleNamespace(**vars(patchable_os))
os.path = importlib.util.module_from_spec(importlib.util.find_spec("posixpath"))
os.path.__spec__.loader.exec_module(os.path)
os.path.os = os

MAIN = "main"
STDLIB = os.path.dirname(os.__file__) + os.sep
HERE = os.path.dirname(__file__) + os.sep
RUNNER = {"_pytest", "pytest", "pluggy"}
# Parts of the standard library that keep what they read, and so need a scope like any other module.
CACHING_STDLIB = {"gettext", "zoneinfo", "mimetypes", "logging", "tempfile", "ssl"}
UNOBSERVABLE = {
    "subprocess.Popen": "it starts a child process",
    "os.system": "it starts a child process",
    "os.exec": "it starts a child process",
    "os.posix_spawn": "it starts a child process",
    "os.fork": "it forks",
    "socket.sendto": "it uses a UDP socket",
    "ctypes.dlsym": "it calls native code through ctypes",
}
# Code that takes modules straight from `sys.modules` makes no import that could be seen.
READS_SYS_MODULES = re.compile(rb"sys\.modules|from sys import .*modules")


@lru_cache(maxsize=None)
def owner_of(file: str) -> Tuple[str, str]:
    """Whose code a file is: (`own`, its path), (`package`, its name), (`runner`, "") or (`python`, its name)."""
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


def calls_stat(frame: Any) -> bool:
    codes = [frame.f_code, *frame.f_code.co_consts]
    return owner_of(codes[0].co_filename)[0] == "own" and any("stat" in getattr(code, "co_names", ()) for code in codes)


def inode_of(path: str) -> int:
    try:
        return os.stat(path).st_ino
    except (OSError, ValueError):
        return 0


class Recorder:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.test_scope: Optional[str] = None
        self.seen: Set[Any] = set()
        self.events: List[Tuple[str, Tuple[Any, ...]]] = []
        self.state = threading.local()
        self.loaded_first: Set[str] = set()
        # Kept apart, because a module can replace itself in `sys.modules`.
        self.own_modules: Dict[str, str] = {}
        self.is_ssl_watched = False

    def is_own(self, file: str, module: Optional[str] = None) -> bool:
        is_own = owner_of(file)[0] == "own"
        if is_own and module:
            self.own_modules[module] = file
        return is_own

    def enter(self, file: Optional[str]) -> None:
        self.test_scope = file and "test " + file
        if file:
            self.loaded_first = self.loaded_first or set(sys.modules)
            self.add([self.test_scope], "test", file)
            self.add([self.test_scope], "uses", file, "")

    def add(self, scopes: Iterable[str], *event: Any) -> None:
        for scope in scopes:
            if (scope, event) not in self.seen:
                self.seen.add((scope, event))
                self.events.append((scope, event))

    def callers(self) -> Tuple[List[str], bool]:
        """The scopes to charge, and whether the nearest caller is pytest or the import system doing its own work."""
        scopes: List[str] = []
        passed_through: List[str] = []
        is_bookkeeping: Optional[bool] = None
        frame = sys._getframe(1)
        while frame:
            file = frame.f_code.co_filename
            kind, name = owner_of(file)
            is_machinery = file.startswith("<frozen importlib") or (kind == "runner" and file != __file__)
            # pytest evaluates a condition that a test gives as a string.
            if is_bookkeeping is None and (is_machinery or kind in ("own", "package") or file.endswith(" condition>")):
                is_bookkeeping = is_machinery
            if kind == "own":
                # Packages count only below the project's code. Those above it are what runs the tests.
                scopes += passed_through + [name]
                passed_through = []
            elif kind == "package" or name in CACHING_STDLIB:
                passed_through.append(name)
            frame = frame.f_back
        if not scopes:
            # Between tests, a plugin is part of the runner.
            return [MAIN] + passed_through[:1], bool(is_bookkeeping) or not self.test_scope
        return scopes + [self.test_scope or MAIN], bool(is_bookkeeping)

    def observe(self, note: Callable[..., None], *args: Any) -> None:
        """Runs a piece of recording. It cannot raise into the test, and what it does itself is not recorded."""
        if getattr(self.state, "is_busy", False):
            return
        self.state.is_busy = True
        try:
            note(*args)
        except Exception:
            self.add([self.test_scope or MAIN], "unobservable", "the recorder could not follow one of its calls")
        finally:
            self.state.is_busy = False

    def note_path(self, access: str, path: Any) -> None:
        if isinstance(path, int):
            return
        path = os.path.abspath(os.fsdecode("." if path is None else path))
        if path.endswith(".pyc") or owner_of(path)[0] in ("python", "runner") or ("replaced", path) in self.seen:
            return
        scopes, is_bookkeeping = self.callers()
        inode = inode_of(path)
        if access in ("replace", "create"):
            if not inode:
                self.add([MAIN], "made-temporary" if is_bookkeeping else "made", path)
            if access == "replace":
                if not is_bookkeeping:
                    self.note_path("probe", os.path.dirname(path))
                self.seen.add(("replaced", path))
        elif not is_bookkeeping:
            for form in {path, os.path.realpath(path)}:
                # A file's size is as good as its content.
                self.add(scopes, "read" if access == "stat" else access, form, inode)
        elif access in ("read", "stat") and not path.endswith(".py"):
            self.add(scopes, "read" if access == "read" else "probe", path, inode, 1)
        elif access == "read" and inode and self.is_own(path):
            # Covers a module that is loaded by path, and one whose import fails.
            self.link([owner_of(path)])

    def note(self, *event: Any) -> None:
        scopes, is_bookkeeping = self.callers()
        if not is_bookkeeping:
            self.add(scopes, *event)

    def note_audit(self, event: str, args: Tuple[Any, ...]) -> None:
        if event == "open":
            flags = args[2]
            if flags & (os.O_TRUNC | os.O_EXCL):
                self.note_path("replace", args[0])
            elif not flags & os.O_WRONLY:
                self.note_path("read", args[0])
            elif not isinstance(args[0], int):
                self.note_path("probe", os.path.dirname(os.path.abspath(args[0])))
        elif event in ("os.listdir", "os.scandir"):
            # What a listed entry says of its size cannot be watched, so go by whether the caller asks.
            self.note_path("walk" if event == "os.scandir" and calls_stat(sys._getframe(3)) else "list", args[0])
        elif event == "os.mkdir":
            self.note_path("create", args[0])
        elif event in ("tempfile.mkdtemp", "tempfile.mkstemp"):
            self.add([MAIN], "made-temporary", os.fsdecode(args[0]))
        elif event in ("os.rename", "os.link"):
            self.note_path("walk", args[0])
            self.note_path("create", args[1])
        elif event == "sqlite3.connect":
            if str(args[0]).startswith("file:"):
                self.note("unobservable", "it opens a database by URI")
            elif args[0] not in (":memory:", ""):
                self.note_path("read", args[0])
        elif event == "socket.connect":
            self.note("connect", address_of(args[1]))
        elif event in UNOBSERVABLE:
            self.note("unobservable", UNOBSERVABLE[event])
        else:
            self.note_path("probe", args[0])

    def note_import(self, name: str, names_from: Iterable[str], importer: Optional[str]) -> None:
        """`importer` is the file with the import statement. A computed import has none, and goes by the stack."""
        kind, scope = owner_of(importer) if importer else ("own", None)
        if kind not in ("own", "package") and scope not in CACHING_STDLIB:
            return
        parts = name.split(".")
        imported = [".".join(parts[: n + 1]) for n in range(len(parts))] + [f"{name}.{item}" for item in names_from]
        files = [vars(sys.modules[key]).get("__file__") for key in imported if hasattr(sys.modules.get(key), "__dict__")]
        files += [self.own_modules.get(key) for key in imported]
        if not self.is_ssl_watched and hasattr(sys.modules.get("ssl"), "create_default_context"):
            self.watch_ssl(sys.modules["ssl"].SSLContext)
        owners = [owner_of(file) for file in files if isinstance(file, str)]
        targets = [(kind, name) for kind, name in owners if kind in ("own", "package") or name in CACHING_STDLIB]
        targets += [("name", "name " + key) for key in imported if kind == "own"]
        if scope is None:
            self.link(targets)
        for _, target in targets if scope else []:
            self.add([scope], "uses", target, "")

    def watch_ssl(self, context: type) -> None:
        """OpenSSL opens certificates itself."""
        self.is_ssl_watched = True

        def note(_: Any, *paths: Any, cadata: Any = None, password: Any = None, **named: Any) -> None:
            for path in filter(None, [*paths[:2], *named.values()]):
                self.note_path("walk", path)

        after(context, "load_verify_locations", self, note)
        after(context, "load_cert_chain", self, note)

    def link(self, targets: List[Tuple[str, str]]) -> None:
        scopes = self.callers()[0] if targets else []
        for kind, name in targets:
            if scopes[0] != MAIN:
                self.add(scopes, "uses", name, "")
            else:
                # pytest imports each test module itself, and that must not make it everybody's input.
                self.add([self.test_scope or MAIN] if kind == "own" else scopes[1:], "uses", name, "")

    def find_spec(self, name: str, path: Optional[List[str]], target: Any = None) -> None:
        """First on `sys.meta_path`, to see where a new file could answer an import. Finds nothing itself."""
        self.observe(self.note_search, name, sys.path if path is None else path)

    def note_search(self, name: str, folders: Iterable[str]) -> None:
        stem, callers = name.rpartition(".")[2], self.callers()[0] if self.own_modules or self.test_scope else [MAIN]
        is_asked_by_project = callers[0] != MAIN
        # The search happens once, and counts for whoever imports that name later.
        scopes = callers + ["name " + name] if is_asked_by_project else [MAIN]
        for folder in map(os.path.abspath, folders):
            kind = owner_of(os.path.join(folder, "_"))[0]
            if (kind == "own" and not folder.endswith(".zip")) or (is_asked_by_project and folder.endswith("-packages")):
                self.add(scopes, "lookup", folder, stem)
                if os.path.isdir(os.path.join(folder, stem)):
                    self.add(scopes, "lookup", os.path.join(folder, stem), "__init__")

    def finish(self) -> None:
        self.state.is_busy = True
        self.add([MAIN], "read", os.path.realpath(sys.executable), inode_of(sys.executable))
        linked = {event[1] for _, event in self.events if event[0] == "uses"}
        for key, module in list(sys.modules.items()):
            file = getattr(module, "__dict__", {}).get("__file__")
            kind, name = owner_of(file) if isinstance(file, str) else ("python", "")
            if kind in ("own", "package") or key == "_pytest._version":
                # Plugins, and whatever no import accounts for, count for every file.
                is_shared = name not in linked or (kind == "package" and key in self.loaded_first)
                self.add([MAIN if is_shared else name], "read", os.path.abspath(file), inode_of(file))
                if file.endswith((".so", ".pyd")):
                    self.add([name], "unobservable", "it uses the native extension " + key)
        for scope in linked:
            if os.path.isabs(scope):
                self.add([scope], "read", scope, inode_of(scope))
            if scope == "django" or (os.path.isfile(scope) and READS_SYS_MODULES.search(Path(scope).read_bytes())):
                self.add([scope], "uses", "every module", "")
        for file in self.own_modules.values():
            self.add(["every module"], "uses", os.path.abspath(file), "")
        with open(os.path.join(self.folder, "python.events"), "w", encoding="utf-8") as log:
            for scope, event in self.events:
                log.write(json.dumps(["scope", scope]) + "\n" + json.dumps(event) + "\n")


def address_of(address: Any) -> str:
    if not isinstance(address, tuple):
        return os.fsdecode(address)
    is_local = address[0] in ("", "localhost", "::", "::1", "0.0.0.0") or address[0].startswith("127.")
    return f"{'localhost' if is_local else address[0]}:{address[1]}"


def after(owner: Any, name: str, recorder: Recorder, note: Callable[..., None]) -> None:
    """Records each call of a function, whether it raises or not."""
    original = getattr(owner, name)

    class Watched:
        """Not a function, so that a class that stores it does not turn it into a method."""

        def __call__(self, *args: Any, **options: Any) -> Any:
            __tracebackhide__ = True  # Keeps this frame out of pytest's failure output.
            try:
                return original(*args, **options)
            finally:
                recorder.observe(lambda: note(*args, **options))

        def __getattr__(self, attribute: str) -> Any:
            return getattr(original, attribute)

        def __reduce__(self) -> Any:
            return getattr, (owner, name)

    # Warnings skip frames with such a file name, so one raised on import still points at the importer.
    Watched.__call__.__code__ = Watched.__call__.__code__.replace(co_filename="<spx importlib._bootstrap>")
    watched = Watched()
    setattr(owner, name, (lambda *args, **options: watched(*args, **options)) if isinstance(owner, type) else watched)
    for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks, os.supports_effective_ids):
        if original in supported:
            supported.add(watched)


def start() -> Recorder:
    recorder = Recorder(json.loads(os.environ.pop("SPX_RECORDER"))["folder"])
    audited = {"open", "os.listdir", "os.scandir", "os.mkdir", "os.rename", "os.link", "os.remove", "os.chdir"}
    audited |= {"tempfile.mkdtemp", "tempfile.mkstemp", "sqlite3.connect", "socket.connect", *UNOBSERVABLE}
    sys.addaudithook(lambda event, args: recorder.observe(recorder.note_audit, event, args) if event in audited else None)
    sys.meta_path.insert(0, recorder)

    def note_statement(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> None:
        package, file = map((globals or {}).get, ("__package__", "__file__"))
        if level == 0 or package:
            recorder.note_import(importlib.util.resolve_name("." * level + name, package), fromlist or (), file)

    def note_call(name: str, package: Optional[str] = None, level: int = 0) -> None:
        recorder.note_import(importlib.util.resolve_name("." * level + name, package), (), None)

    after(builtins, "__import__", recorder, note_statement)
    after(importlib._bootstrap, "_gcd_import", recorder, note_call)
    # No audit event tells of these.
    for name, access in (("stat", "stat"), ("lstat", "probe"), ("access", "probe"), ("readlink", "probe")):
        after(patchable_os, name, recorder, lambda path, *_, access=access, **__: recorder.note_path(access, path))
    after(_posixsubprocess, "fork_exec", recorder, lambda *_: recorder.note("unobservable", UNOBSERVABLE["os.exec"]))
    environ = type(os.environ)
    after(environ, "__getitem__", recorder, lambda _, name: recorder.note("env", os.fsdecode(name)))
    after(environ, "__iter__", recorder, lambda _: recorder.note("env-prefix", ""))
    after(socket.socket, "listen", recorder, lambda own, *_: recorder.add([MAIN], "listen", address_of(own.getsockname())))
    return recorder
