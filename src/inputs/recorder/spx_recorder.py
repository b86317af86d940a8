"""Records what each test file of one pytest process depends on, as the events of `events.ts`.

Python runs a module once and may cache what it reads, so the second file to use it is never seen doing so.
Therefore an event is charged to the running test file and also to every module on the stack, and each import,
even of a loaded module, links the importer to the imported. A file depends on all that it can reach.
"""

import re
import sys
import threading
from contextlib import contextmanager
from functools import lru_cache
from json import dumps
from typing import Any, Callable, Dict, Iterable, Iterator, List, Optional, Set, Tuple

from spx_owners import HERE, STDLIB, inode_of, os, owner_of, scope_of

MAIN = "main"
# These parts of pytest do what a test asks of them, and none of pytest's own work.
GO_BETWEENS = ("/_pytest/monkeypatch.py", "/_pytest/_py/path.py")
GO_BETWEENS += tuple(f"{HERE}spx_{name}.py" for name in ("recorder", "watch", "wrap", "imports"))
# These start programs to ask about the machine, which is no input.
ABOUT_THE_MACHINE = (STDLIB + "platform.py", STDLIB + "uuid.py", STDLIB + "ctypes/util.py")
# What plugins read to choose colours, and to find their own folders.
SURROUNDINGS = re.compile(r"(_|PATH|HOME|PWD|SHELL|USER|LOGNAME|COLUMNS|LINES|TE?MP.*|(COLOR)?TERM.*|\w*_COLORS?|XDG_.*)$")


@lru_cache(maxsize=None)
def role_of(file: str) -> Tuple[Optional[bool], bool, str]:
    """Whether a frame in this file does bookkeeping (`None` if its caller decides), is the project's, and its scope."""
    kind = owner_of(file)[0]
    if file.startswith(("<frozen importlib", *ABOUT_THE_MACHINE)) or (kind == "runner" and not file.endswith(GO_BETWEENS)):
        return True, False, ""
    # pytest evaluates a condition that a test gives as a string.
    acts = kind in ("own", "package") or file.endswith(" condition>")
    return False if acts else None, kind == "own", scope_of(file)


class State(threading.local):
    is_busy = False


class Recorder:
    def __init__(self, folder: str, root: str) -> None:
        self.folder = folder
        self.root = root + os.sep
        self.local_state = os.path.join(root, ".spx", "")
        self.test_scope: Optional[str] = None
        # Work that is done once for several files: loading a `conftest.py`, or setting up a shared fixture.
        self.shared_work: List[str] = []
        self.events: Dict[str, Dict[Tuple[Any, ...], None]] = {}
        self.state = State()
        # For each path that the run wrote, and each variable that a module set on load, whose doing that was.
        self.writers: Dict[str, List[str]] = {}
        self.setters: Dict[str, List[str]] = {}
        self.being_copied: List[str] = []
        # Files that began by being appended to. A second run would find more in them.
        self.begun: Set[str] = set()
        self.replaced: Set[Tuple[Optional[str], str]] = set()

    def enter(self, file: Optional[str]) -> None:
        self.being_copied = []
        self.test_scope = file and "test " + file
        if file:
            self.add([self.test_scope], "test", file)
            self.link([self.test_scope], file)

    @contextmanager
    def working_for(self, scope: str) -> Iterator[None]:
        self.shared_work.append(scope)
        try:
            yield
        finally:
            self.shared_work.remove(scope)

    def running(self) -> List[str]:
        return self.shared_work + [self.test_scope] if self.test_scope else self.shared_work[:] or [MAIN]

    def add(self, scopes: Iterable[str], *event: Any) -> None:
        for scope in scopes:
            self.events.setdefault(scope, {})[event] = None

    def link(self, scopes: Iterable[str], target: str) -> None:
        self.add(scopes, "uses", target, "")

    def is_runners_call(self) -> bool:
        """Whether the nearest caller is pytest or the import system, doing its own work."""
        frame = sys._getframe(1)
        while frame:
            is_bookkeeping = role_of(frame.f_code.co_filename)[0]
            if is_bookkeeping is not None:
                return is_bookkeeping
            frame = frame.f_back
        return False

    def callers(self) -> List[str]:
        """The scopes to charge. Without any of the project's code on the stack, the first is `MAIN`."""
        scopes: List[str] = []
        passed_through: List[str] = []
        frame = sys._getframe(1)
        while frame:
            _, is_own, scope = role_of(frame.f_code.co_filename)
            if is_own:
                # Packages count only below the project's code. Those above it are what runs the tests.
                scopes += passed_through + [scope]
                passed_through = []
            elif scope:
                passed_through.append(scope)
            frame = frame.f_back
        return list(dict.fromkeys(scopes + self.running())) if scopes else [MAIN] + passed_through[:1]

    def is_between_tests(self, scopes: List[str]) -> bool:
        """There a plugin is part of the runner."""
        return scopes[0] == MAIN and not self.test_scope

    def observe(self, note: Callable[..., None], *args: Any) -> None:
        """Runs a piece of recording. It cannot raise into the test, and what it does itself is not recorded."""
        state = self.state
        if state.is_busy:
            return
        state.is_busy = True
        try:
            note(*args)
        except Exception:
            self.add(self.running(), "unobservable", "the recorder could not follow one of its calls")
        finally:
            state.is_busy = False

    def note(self, *event: Any) -> None:
        if not self.is_runners_call():
            scopes = self.callers()
            self.add([] if self.is_between_tests(scopes) else scopes, *event)

    def note_all_variables(self) -> None:
        if self.is_runners_call():
            return
        self.note("env-prefix", "")
        for setters in self.setters.values() if self.test_scope else ():
            self.link(self.callers(), *setters)
        self.being_copied = list(os.environ)[::-1]

    def note_variable(self, name: str) -> None:
        # A copy reads each name in turn, and is noted as a whole.
        if self.being_copied and self.being_copied.pop() == name:
            return
        self.being_copied = []
        if self.is_runners_call():
            return
        scopes = self.callers()
        if not (self.is_between_tests(scopes) and SURROUNDINGS.match(name)):
            self.add(scopes, "env", name)
        for setter in self.setters.get(name, ()):
            self.link(scopes, setter)

    def note_path(self, access: str, path: str) -> None:
        """`path` is absolute."""
        if path.endswith(".pyc") or path.startswith(self.local_state) or owner_of(path)[0] in ("python", "runner"):
            return
        if (self.test_scope, path) in self.replaced:
            return
        if access in ("replace", "create"):
            return self.note_write(access, path)
        if access == "append":
            self.begun.update([] if inode_of(path) else [path])
            return self.note_path("probe", os.path.dirname(path))
        is_bookkeeping = self.is_runners_call()
        if is_bookkeeping and (access not in ("read", "stat") or (access == "stat" and path.endswith(".py"))):
            return
        scopes, inode = self.callers(), inode_of(path)
        if not (is_bookkeeping or self.is_between_tests(scopes)):
            for form in {path, os.path.realpath(path)}:
                self.add(scopes, access, form, inode)
            if path in self.begun and access in ("read", "stat"):
                self.add(scopes, "probe", path, 0)
            for writer in self.writers_of(path):
                self.link(scopes, writer)
        elif access in ("read", "stat") and not path.endswith(".py"):
            self.add(scopes, "read" if access == "read" else "probe", path, inode, 1)
        elif access == "read" and inode and owner_of(path)[0] == "own":
            # Covers a module that is loaded by path, and one whose import fails.
            self.link(self.running() if scopes[0] == MAIN else scopes, path)

    def note_write(self, access: str, path: str) -> None:
        is_bookkeeping = self.is_runners_call() or self.is_between_tests(self.callers())
        if not inode_of(path):
            self.add([MAIN], "made-temporary" if is_bookkeeping else "made", path)
        if not is_bookkeeping and not os.path.isdir(path):
            self.writers[path] = self.shared_work[:] or self.running()
        if access == "replace":
            if not is_bookkeeping:
                self.note_path("probe", os.path.dirname(path))
            self.replaced.add((self.test_scope, path))

    def writers_of(self, path: str) -> List[str]:
        """Who finds what another file wrote depends on all that the writer did."""
        return [writer for writer in self.writers.get(path, ()) if writer != self.test_scope]

    def write(self) -> None:
        with open(os.path.join(self.folder, "python.events"), "w", encoding="utf-8") as log:
            for scope, events in list(self.events.items()):
                log.write(dumps(["scope", scope]) + "\n")
                log.writelines(dumps(event) + "\n" for event in list(events))
