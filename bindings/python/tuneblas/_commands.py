"""Runs the packaged `tuneblas` command, with this process's options."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence

from . import _library
from ._devices import Device
from ._errors import ArgumentError, Error

COMMAND = _library.FOLDER / ("tuneblas.exe" if sys.platform == "win32" else "tuneblas")
USAGE_ERROR = 2

# The command gets a process group of its own. Ctrl-C then reaches it once, from us, in a terminal and a notebook alike.
if sys.platform == "win32":
    CREATION_FLAGS, INTERRUPT = subprocess.CREATE_NEW_PROCESS_GROUP, signal.CTRL_BREAK_EVENT
else:
    CREATION_FLAGS, INTERRUPT = 0, signal.SIGINT


def environment() -> dict[str, str]:
    results = [*_library.loaded_results, _library.get_option("TUNEBLAS_RESULTS")]
    results = [path for path in results if path]
    # The command's own calls do not belong in a recording.
    return os.environ | _library.options | {"TUNEBLAS_RESULTS": os.pathsep.join(results), "TUNEBLAS_RECORD": ""}


def interrupt(process: subprocess.Popen[str]) -> None:
    """Lets the command save its work. A second Ctrl-C ends it at once."""
    try:
        process.send_signal(INTERRUPT)
        process.communicate()
    finally:
        process.kill()
        process.wait()


def run(
    arguments: Sequence[str], device: Device, is_progress: Callable[[str], bool] = lambda line: False
) -> tuple[str, list[str]]:
    """Returns the command's output and its notes: the lines of stderr that `is_progress` does not take."""
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as output:
        process = subprocess.Popen(
            [COMMAND, *arguments, f"--platform={device.platform}", f"--device={device.index}"],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            env=environment(),
            start_new_session=True,
            creationflags=CREATION_FLAGS,
        )
        try:
            assert process.stderr
            notes = [line.rstrip() for line in process.stderr if not is_progress(line)]
            process.communicate()
        except BaseException:
            interrupt(process)
            raise
        if process.returncode:
            message = "\n".join(notes) or f"tuneblas {arguments[0]} ended with the status {process.returncode}"
            raise (ArgumentError if process.returncode == USAGE_ERROR else Error)(message, process.returncode)
        output.seek(0)
        return output.read(), notes
