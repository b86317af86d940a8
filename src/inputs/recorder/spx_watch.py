"""Puts the recorder in the way of Python's calls: by audit events where there are any, and else by wrapping."""

import _posixsubprocess
import builtins
import importlib._bootstrap
import importlib.util
import os as patchable_os
import socket
import sys
from functools import partial
from typing import Any, Callable, Dict, Optional, Set

from spx_imports import Imports
from spx_owners import inode_of, os, owner_of, scope_of, source_of
from spx_recorder import MAIN, Recorder
from spx_wrap import HIDDEN, after_each_call, caller

UNOBSERVABLE = {
    "subprocess.Popen": "it starts a child process",
    "os.system": "it starts a child process",
    "os.exec": "it starts a child process",
    "os.posix_spawn": "it starts a child process",
    "os.fork": "it forks",
    "socket.sendto": "it uses a UDP socket",
    "ctypes.dlsym": "it calls native code through ctypes",
}
# Functions of the standard library that keep nothing of a `stat` but the kind of file.
ASKS_FOR_KIND = {"exists", "lexists", "isfile", "isdir", "islink", "is_file", "is_dir", "is_symlink"}
ASKS_FOR_KIND |= {"realpath", "_joinrealpath", "resolve"}
SQLITE_ATTACH = 24


def address_of(address: Any) -> str:
    if not isinstance(address, tuple):
        return os.fsdecode(address)
    is_local = address[0] in ("", "localhost", "::", "::1", "0.0.0.0") or address[0].startswith("127.")
    return f"{'localhost' if is_local else address[0]}:{address[1]}"


class Watcher:
    def __init__(self, recorder: Recorder, imports: Imports) -> None:
        self.recorder = recorder
        self.imports = imports
        self.after = partial(after_each_call, recorder.observe)
        self.descriptors: Dict[int, str] = {}
        self.probed_for_all: Set[str] = set()
        self.to_watch_on_import = {"ssl": self.watch_ssl, "sqlite3.dbapi2": self.watch_sqlite}

    def start(self) -> None:
        recorder, after = self.recorder, self.after
        self.watch_audit_events()
        self.watch_imports()
        # No audit event tells of these.
        for name in ("stat", "lstat"):
            after(patchable_os, name, self.note_stat)
        for name in ("access", "readlink"):
            after(patchable_os, name, lambda _, path, *__, dir_fd=None, **___: self.note_path("probe", path, dir_fd))
        after(patchable_os, "open", self.note_descriptor)
        after(_posixsubprocess, "fork_exec", lambda *_: recorder.note("unobservable", UNOBSERVABLE["os.exec"]))
        environ = type(os.environ)
        after(environ, "__getitem__", lambda _, __, name: recorder.note_variable(os.fsdecode(name)))
        after(environ, "__iter__", lambda *_: recorder.note_all_variables())
        after(environ, "__repr__", lambda *_: recorder.note("env-prefix", ""))
        after(socket.socket, "listen", lambda _, own, *__: recorder.add([MAIN], "listen", address_of(own.getsockname())))

    def watch_audit_events(self) -> None:
        recorder, note_path = self.recorder, self.note_path
        handlers: Dict[str, Callable[..., Any]] = {
            "open": lambda path, _, flags: self.note_open(path, flags),
            "exec": self.imports.note_exec,
            "os.listdir": self.note_listing,
            "os.scandir": self.note_scan,
            "os.mkdir": self.note_folder,
            "os.symlink": lambda _, path, folder: self.note_new(path, folder),
            "os.remove": lambda path, folder: note_path("probe", path, folder),
            "os.rmdir": lambda path, folder: note_path("list", path, folder),
            "os.chdir": lambda path: note_path("probe", path),
            "os.rename": self.note_move,
            "os.link": self.note_move,
            "os.putenv": self.note_assignment,
            "tempfile.mkdtemp": self.note_temporary,
            "tempfile.mkstemp": self.note_temporary,
            "sqlite3.connect": self.note_database,
            "socket.connect": lambda _, address: recorder.note("connect", address_of(address)),
        }
        for event, reason in UNOBSERVABLE.items():
            handlers[event] = lambda *_, reason=reason: recorder.note("unobservable", reason)

        def on_event(event: str, args: Any) -> None:
            if event in handlers:
                recorder.observe(handlers[event], *args)

        sys.addaudithook(on_event)

    def path_of(self, path: Any, folder: Optional[int]) -> str:
        """Raises for a descriptor that cannot be placed, which makes the test unobservable."""
        if isinstance(path, int):
            known = self.descriptors[path]
            if inode_of(known) != os.fstat(path).st_ino:
                raise LookupError(path)
            return known
        path = os.fsdecode("." if path is None else path)
        is_relative = folder is not None and folder >= 0 and not os.path.isabs(path)
        return os.path.abspath(os.path.join(self.path_of(folder, None), path) if is_relative else path)

    def note_path(self, access: str, path: Any, folder: Optional[int] = None) -> None:
        # What an open file holds was noted when it was opened.
        if not isinstance(path, int) or access in ("list", "walk"):
            self.recorder.note_path(access, self.path_of(path, folder))

    def note_open(self, path: Any, flags: int, folder: Optional[int] = None) -> None:
        if flags & os.O_EXCL:
            self.note_new(path, folder)
        elif flags & os.O_TRUNC:
            self.note_path("replace", path, folder)
        elif not flags & os.O_WRONLY:
            self.note_path("read", path, folder)
        elif not isinstance(path, int):
            self.note_path("append", path, folder)

    def note_folder(self, path: Any, _: int, folder: int) -> None:
        if caller().f_locals.get("exist_ok"):
            self.note_path("create", path, folder)
        else:
            self.note_new(path, folder)

    def note_new(self, path: Any, folder: Optional[int]) -> None:
        """For a call that makes a path, and goes another way if something is there."""
        if not isinstance(path, int):
            self.note_path("probe", os.path.dirname(self.path_of(path, folder)))
            self.note_path("probe", path, folder)
            self.note_path("create", path, folder)

    def note_temporary(self, path: Any) -> None:
        self.recorder.add([MAIN], "made-temporary", os.fsdecode(path))

    def note_descriptor(self, descriptor: Optional[int], path: Any, flags: int, mode: int = 0, dir_fd: Any = None) -> None:
        if descriptor is not None:
            self.descriptors[descriptor] = self.path_of(path, dir_fd)
        # The audit event leaves the folder out.
        if dir_fd is not None:
            self.note_open(path, flags & ~(os.O_TRUNC | os.O_EXCL), dir_fd)

    def note_stat(self, _: Any, path: Any, dir_fd: Optional[int] = None, **__: Any) -> None:
        if self.recorder.is_runners_call():
            return self.note_runners_stat(path, dir_fd)
        frame = caller()
        # pathlib goes through a `stat` of its own.
        while frame.f_code.co_name in ("stat", "lstat") and owner_of(frame.f_code.co_filename)[0] == "python":
            frame = frame.f_back
        is_probe = frame.f_code.co_name in ASKS_FOR_KIND and owner_of(frame.f_code.co_filename)[0] == "python"
        self.note_path("probe" if is_probe else "stat", path, dir_fd)

    def note_runners_stat(self, path: Any, folder: Optional[int]) -> None:
        """pytest asks about the same folders thousands of times. Once that counts for every file, it is enough."""
        name = "" if isinstance(path, int) else os.fsdecode(path)
        if name.endswith(".py") or name in self.probed_for_all:
            return
        self.note_path("stat", path, folder)
        if name.startswith("/") and self.recorder.callers()[0] == MAIN:
            self.probed_for_all.add(name)

    def note_listing(self, path: Any) -> None:
        # It looks along `sys.path` for installed packages. Any install shows in `site-packages`, which counts for all.
        if not caller().f_globals.get("__name__", "").startswith(("importlib.metadata", "importlib_metadata")):
            self.note_path("list", path)

    def note_scan(self, path: Any) -> None:
        """What a listed entry says of its size cannot be watched, so go by whether any of the project's code asks."""
        self.note_path("list", path)
        is_own = owner_of(caller().f_code.co_filename)[0] == "own"
        if is_own and any(b".stat(" in source_of(file) for file in self.imports.ran_on_load):
            folder = self.path_of(path, None)
            for name in os.listdir(folder) if os.path.isdir(folder) else ():
                self.note_path("stat", os.path.join(folder, name))

    def note_move(self, source: Any, target: Any, source_folder: int, target_folder: int) -> None:
        self.note_path("walk", source, source_folder)
        self.note_path("create", target, target_folder)

    def note_assignment(self, name: Any, _: Any) -> None:
        if self.imports.loading:
            self.recorder.setters[os.fsdecode(name)] = [scope_of(self.imports.loading[-1].f_code.co_filename)]

    def note_database(self, name: Any) -> None:
        if name is None or str(name).startswith("file:"):
            self.recorder.note("unobservable", "it opens a database by a URI or a computed name")
        elif name not in (":memory:", ""):
            self.note_path("read", name)

    def watch_imports(self) -> None:
        recorder, imports, original = self.recorder, self.imports, builtins.__import__
        gettrace, settrace = sys.gettrace, sys.settrace
        noted: Set[Any] = set()
        sys.meta_path.insert(0, imports)

        def note_statement(name: str, namespace: Any, names_from: Any, level: int) -> None:
            package, file = map((namespace or {}).get, ("__package__", "__file__"))
            for module in [module for module in self.to_watch_on_import if module in sys.modules]:
                if not getattr(sys.modules[module].__spec__, "_initializing", False):
                    self.to_watch_on_import.pop(module)(sys.modules[module])
            if (not file or scope_of(file)) and (level == 0 or package):
                imports.note_import(importlib.util.resolve_name("." * level + name, package), names_from or (), file)

        def watched_import(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
            __tracebackhide__ = True  # Keeps this frame out of pytest's failure output.
            # Tracing would slow the loading of every package.
            was_traced = gettrace() is imports.tracer
            if was_traced:
                settrace(None)
            # A statement inside a function can run very often.
            file = globals.get("__file__") if type(globals) is dict and (fromlist is None or type(fromlist) is tuple) else None
            statement = (recorder.test_scope, file, name, fromlist, level) if type(file) is str else None
            try:
                module = original(name, globals, locals, fromlist, level)
            except BaseException:
                recorder.observe(note_statement, name, globals, fromlist, level)
                raise
            else:
                if statement not in noted:
                    recorder.observe(note_statement, name, globals, fromlist, level)
                    noted.update([statement] if statement and not recorder.state.is_busy else [])
                return module
            finally:
                if was_traced and gettrace() is None:
                    settrace(imports.tracer)

        def note_call(_: Any, name: str, package: Optional[str] = None, level: int = 0) -> None:
            note_statement(name, {"__package__": package}, (), level)

        watched_import.__code__ = watched_import.__code__.replace(co_filename=HIDDEN)
        builtins.__import__ = watched_import
        # Modules ask in order to spot a debugger, and tests are skipped by the answer.
        sys.gettrace = lambda: None if gettrace() is imports.tracer else gettrace()
        self.after(importlib._bootstrap, "_gcd_import", note_call)

    def watch_ssl(self, module: Any) -> None:
        """OpenSSL opens certificates itself."""

        def note(_: Any, __: Any, *paths: Any, cadata: Any = None, password: Any = None, **named: Any) -> None:
            for path in filter(None, [*paths[:2], *named.values()]):
                self.note_path("walk", path)

        self.after(module.SSLContext, "load_verify_locations", note)
        self.after(module.SSLContext, "load_cert_chain", note)

    def watch_sqlite(self, module: Any) -> None:
        """SQLite opens an attached database itself, and asks its authorizer first."""

        def authorize(action: int, name: Optional[str], *_: Any) -> int:
            if action == SQLITE_ATTACH:
                self.recorder.observe(self.note_database, name)
            return module.SQLITE_OK

        def note(connection: Any, *_: Any, **__: Any) -> None:
            if isinstance(connection, module.Connection):
                connection.set_authorizer(authorize)

        self.after(module, "connect", note)
