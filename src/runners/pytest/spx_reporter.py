"""Reports on each test file in spx's protocol."""

import gc
import logging
import os
import sys
from json import dumps, load
from typing import Any, Dict, Iterator, List, Optional, Set

import pytest

import spx_modules
from spx_recorder import Recorder

FOLDER = sys.argv[1]
with open(os.path.join(FOLDER, "job.json"), encoding="utf-8") as job_file:
    JOB = load(job_file)
REPORT = open(os.path.join(FOLDER, "report.jsonl"), "ab", buffering=0)


def report(**event: Any) -> None:
    REPORT.write(dumps(event).encode() + b"\n")


def has_uncollected_tasks() -> bool:
    """From Python 3.14 on the tasks cannot be counted, so any use of asyncio is taken to leave some."""
    tasks = sys.modules.get("asyncio.tasks")
    known = getattr(tasks, "_all_tasks", getattr(tasks, "_scheduled_tasks", None))
    return tasks is not None and (sys.version_info >= (3, 14) or known is None or len(known) > 0)


class Tally:
    """What is known so far about one test file."""

    def __init__(self) -> None:
        self.passed = 0
        self.skipped = 0
        self.waiting = 0
        self.seconds = 0.0
        self.fixtures: Set[str] = set()
        self.failures: List[Dict[str, str]] = []


class Reporter(logging.Filter):
    def __init__(self, recorder: Recorder) -> None:
        super().__init__()
        self.recorder = recorder
        self.modules = spx_modules.TestModules()
        self.tallies = {file: Tally() for file in JOB["files"]}
        self.current: Optional[str] = None
        self.shared_fixtures_ended: List[Any] = []

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self, early_config: Any, args: List[str]) -> Iterator[None]:
        # Workers would escape the recorder. Coverage reads every module, and its threshold fails any part of a suite.
        plugins = early_config.pluginmanager
        if plugins.hasplugin("xdist"):
            args.append("-n0")
        if plugins.hasplugin("pytest_cov"):
            early_config.known_args_namespace.no_cov = True
            args.append("--no-cov")
        yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makemodule(self, module_path: Any, parent: Any) -> Any:
        return spx_modules.DottedModule.from_parent(parent, path=module_path) if "." in module_path.stem else None

    def enter(self, file: Optional[str]) -> None:
        """Makes `file` the one that is running. A start without a result names the file that a crash was in."""
        if self.current is not None:
            self.leave(self.current)
        self.current = file
        self.recorder.enter(file)
        if file is not None:
            report(type="start", file=file)
            self.modules.enter(file)

    def leave(self, file: str) -> None:
        tally = self.tallies.setdefault(file, Tally())
        if tally.passed and has_uncollected_tasks():
            # A task's unretrieved error is only logged when the task is collected.
            gc.collect()
        report(
            type="result",
            file=file,
            passed=tally.passed,
            skipped=tally.skipped,
            failures=tally.failures,
            durationMs=tally.seconds * 1000,
        )
        tally.passed, tally.skipped, tally.seconds, tally.failures = 0, 0, 0.0, []

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Iterator[None]:
        is_file = isinstance(collector, pytest.File)
        if is_file:
            self.enter(str(collector.path))
        result = (yield).get_result()
        failure = {"name": "Collecting " + collector.name, "message": result.longreprtext}
        below = [file for file in self.tallies if (file + os.sep).startswith(str(collector.path) + os.sep)]
        for file in below if result.failed or result.skipped else []:
            if result.failed:
                report(type="fault", file=file, failure=failure)
            else:
                report(type="result", file=file, passed=0, skipped=1, failures=[])
        if is_file:
            if JOB["listOnly"] and not result.passed:
                report(type="listed", file=str(collector.path))
            self.enter(None)

    def pytest_deselected(self, items: List[Any]) -> None:
        for item in items:
            report(type="result", file=str(item.path), passed=0, skipped=1, failures=[])

    def pytest_collection_finish(self, session: Any) -> None:
        for item in session.items:
            tally = self.tallies.setdefault(str(item.path), Tally())
            if JOB["listOnly"] and not tally.waiting:
                report(type="listed", file=str(item.path))
            tally.waiting += 1
            tally.fixtures.update(getattr(item, "fixturenames", ()))

    def pytest_fixture_post_finalizer(self, fixturedef: Any) -> None:
        if fixturedef.scope in ("session", "package"):
            self.shared_fixtures_ended.append(fixturedef)

    def blame_users_of_shared_fixture(self, failure: Dict[str, str]) -> bool:
        """A shared fixture is torn down with the last test of the run, which may never have used it."""
        ended = self.shared_fixtures_ended
        named = [fixture for fixture in ended if " in " + fixture.func.__name__ + "\n" in failure["message"]]
        names = {fixture.argname for fixture in named or ended}
        users = [file for file, tally in self.tallies.items() if tally.fixtures & names]
        for file in users:
            report(type="fault", file=file, failure=failure)
        return bool(named and users)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any) -> Iterator[None]:
        if str(item.path) != self.current:
            self.enter(str(item.path))
        yield

    def pytest_runtest_logreport(self, report: Any) -> None:
        tally = self.tallies[self.current]
        tally.seconds += report.duration
        is_subtest = hasattr(report, "context")
        if report.failed:
            failure = {"name": report.head_line or report.nodeid, "message": report.longreprtext}
            if report.when != "teardown" or not self.blame_users_of_shared_fixture(failure):
                tally.failures.append(failure)
        elif report.skipped and not is_subtest:
            tally.skipped += 1
        elif report.passed and report.when == "call" and not is_subtest:
            tally.passed += 1

    def pytest_runtest_logfinish(self) -> None:
        self.tallies[self.current].waiting -= 1
        self.shared_fixtures_ended.clear()

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        self.recorder.enter(None)

    def filter(self, record: logging.LogRecord) -> bool:
        """asyncio only logs an error in a task that nobody awaits."""
        if "was never retrieved" in record.getMessage() or record.getMessage().startswith("Exception in callback"):
            message = logging.Formatter().format(record)
            thrower = next((file for file in self.tallies if file in message), self.current)
            report(type="fault", file=thrower, failure={"name": "Unhandled error in a task", "message": message})
        return True

    def has_run_everything(self) -> bool:
        return JOB["listOnly"] or all(tally.waiting <= 0 for tally in self.tallies.values())
