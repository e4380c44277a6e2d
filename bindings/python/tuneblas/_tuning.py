"""Recording a program's calls, and tuning and building their kernels."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from . import _commands, _devices, _dtypes, _library
from ._devices import Device
from ._typing import DType, FilePath


class Progress(NamedTuple):
    """How far `tune` or `prepare` has come. The total is an estimate, and the run may end before it."""

    done: float
    total: float
    unit: str  # "s" or "programs"
    text: str


class Report(str):
    """What a command printed. A prompt or a notebook shows it as lines."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)


PROGRESS_LINES = (
    re.compile(r"progress: (?P<done>[0-9.]+)/(?P<total>[0-9.]+) (?P<unit>s), (?P<text>.*)"),
    re.compile(r"(?P<done>\d+) of (?P<total>\d+) (?P<unit>programs), (?P<text>.*)"),
)
OTHER_PROGRESS = re.compile(r"Tuning | *[0-9.]+ s  trial ")


@contextmanager
def progress_bar(name: str) -> Iterator[Callable[[Progress], None]]:
    from tqdm import tqdm

    with tqdm(desc=name, total=1, bar_format="{l_bar}{bar}| {elapsed}{postfix}") as bar:

        def show(progress: Progress) -> None:
            bar.total, bar.n = max(progress.total, progress.done), progress.done
            bar.set_postfix_str(progress.text)

        yield show
        bar.n = bar.total or 1


def run(
    name: str, flags: Mapping[str, Any], device: Device | str | int | None, progress: bool | Callable[[Progress], None]
) -> Report:
    calls = flags["shapes"]
    if calls is not None and os.path.isfile(calls) and not os.path.getsize(calls):
        raise ValueError(f"{os.fspath(calls)} is empty: no call has been recorded in it")
    if progress is True:
        with progress_bar(name) as show:
            return run(name, flags, device, show)

    def is_progress(line: str) -> bool:
        for pattern in PROGRESS_LINES:
            if found := pattern.match(line):
                if progress:
                    progress(Progress(float(found["done"]), float(found["total"]), found["unit"], found["text"]))
                return True
        return bool(OTHER_PROGRESS.match(line))

    def flag(name: str, value: Any) -> str:
        if name == "dtype":
            name, value = "precision", _dtypes.code(_dtypes.promote((), np.dtype(value)))
        return (
            f"--{name}"
            if value is True
            else f"--{name}={os.fspath(value) if isinstance(value, os.PathLike) else value}"
        )

    arguments = [flag(name, value) for name, value in flags.items() if value is not None and value is not False]
    output, notes = _commands.run([name, *arguments], _devices.find(device), is_progress)
    return Report("\n".join([output.rstrip(), *notes]))


@contextmanager
def record(path: FilePath) -> Iterator[Path]:
    """Adds the calls that any thread makes inside the `with` block to a CSV file, for `tune` and `prepare`.

    Example:
        with tuneblas.record("calls.csv") as calls:
            model(x)
        tuneblas.tune(calls, budget=60)
    """
    file = Path(path).absolute()
    # The library only warns of a file that it cannot write.
    file.open("ab").close()
    before = _library.get_option("TUNEBLAS_RECORD")
    _library.set_option("TUNEBLAS_RECORD", file)
    try:
        yield file
    finally:
        _library.set_option("TUNEBLAS_RECORD", before)


def tune(
    calls: FilePath | None = None,
    *,
    budget: float | None = None,
    dtype: DType = None,
    device: Device | str | int | None = None,
    output: FilePath | None = None,
    progress: bool | Callable[[Progress], None] = True,
    **flags: Any,
) -> Report:
    """Searches for faster kernels with `tuneblas tune`, and stores them. This process uses them at once.

    After Ctrl-C, the same call goes on from where it stopped.

    Args:
        calls: a recording, or a CSV list of shapes. With None, the whole device is tuned.
        budget: the most seconds that the run may take.
        dtype: the type to tune the device for, or that of the list's rows that name none.
        device: the device to tune, in any form that `set_device` takes. By default it is `get_device()`.
        output: the JSON file that gets every trial. By default it is tuneblas_*.json, in the current folder.
        progress: whether to show a bar on stderr; or a function, to call about once a second.
        flags: the command's other flags, such as `jobs=4` or `equal_weight=True`.

    Returns:
        The command's summary, with the times before and after.
    """
    report = run(
        "tune", {"shapes": calls, "budget": budget, "dtype": dtype, "output": output} | flags, device, progress
    )
    # Setting the store's folder, even to what it was, makes the library read it again.
    _library.set_option("TUNEBLAS_STORE", _library.get_option("TUNEBLAS_STORE"))
    return report


def prepare(
    calls: FilePath | None = None,
    *,
    dtype: DType = None,
    device: Device | str | int | None = None,
    progress: bool | Callable[[Progress], None] = True,
    **flags: Any,
) -> Report:
    """Builds kernels in parallel with `tuneblas prepare`, into the disk cache, so that no first call waits for one.

    It builds those that a recording or a list of shapes needs, or with None all that the device can choose for `dtype`.
    The arguments are those of `tune`, and `flags` are this command's, such as `sweep="n"`.
    """
    return run("prepare", {"shapes": calls, "dtype": dtype} | flags, device, progress)
