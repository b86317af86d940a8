"""Runs exact files through the project's own pytest. Python compiles this file on each start, so it is kept short."""

import importlib.util
import json
import logging
import os
import sys

import spx_compiled

NO_PYTEST = 97


def main() -> int:
    compiled_folder = sys.argv.pop(1)
    spx_compiled.keep_modules(compiled_folder)
    try:
        import pytest
    except ModuleNotFoundError:
        return NO_PYTEST

    import spx_modules
    from spx_imports import Imports
    from spx_reach import Reach
    from spx_recorder import Recorder
    from spx_reporter import FOLDER, JOB, Reporter, report
    from spx_watch import Watcher

    # As under `python -m pytest`.
    sys.path[0] = os.getcwd()
    sys.modules["__main__"].__spec__ = importlib.util.find_spec("pytest.__main__")
    recorder = Recorder(FOLDER, json.loads(os.environ.pop("SPX_RECORDER"))["root"])
    imports = Imports(recorder)
    spx_compiled.distrust_own_files(compiled_folder, imports.is_own)
    reporter, reach = Reporter(recorder), Reach(recorder, imports)
    Watcher(recorder, imports).start()
    logging.getLogger("asyncio").addFilter(reporter)
    options = [
        "--continue-on-collection-errors",
        "--maxfail=0",
        "--tb=short",
        "--override-ini=cache_dir=" + os.path.join(FOLDER, "pytest"),
        "-Werror::pytest.PytestUnhandledThreadExceptionWarning",
    ]
    targets = ["--collect-only"] if JOB["listOnly"] else spx_modules.as_arguments(JOB["files"])
    sys.argv[1:] = sys.argv[2:] + JOB["args"] + options + targets
    code = int(pytest.main(sys.argv[1:], plugins=[reporter, reach, spx_modules.OnlyFiles(JOB)]))
    # `pytest.exit()` can give any exit code, so only the tally shows a run that stopped early.
    if reporter.has_run_everything() and code in (0, 1, 5):
        reporter.enter(None)
        reach.finish()
        report(type="end")
    return code


if __name__ == "__main__":
    sys.exit(main())
