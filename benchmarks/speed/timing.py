"""Clocks, and commands run as a user runs them."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil


class Run(NamedTuple):
    seconds: float
    peak_gib: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.peak_gib:.2f} GiB"


def seconds(call: Callable[..., Any], *args: Any, **options: Any) -> float:
    start = time.perf_counter()
    call(*args, **options)
    return time.perf_counter() - start


def said(value: float) -> str:
    return (
        f"{value:.1f} s"
        if value >= 1
        else f"{1e3 * value:.0f} ms"
        if value >= 0.01
        else f"{1e3 * value:.2f} ms"
    )


def command(*args: Any) -> Run:
    """Its time, and the peak of its processes' resident memory, summed."""
    start, peak = time.perf_counter(), 0
    line = [sys.executable, "-m", "askless", *map(str, args)]
    with psutil.Popen(
        line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        while True:
            with suppress(subprocess.TimeoutExpired):
                output = process.communicate(timeout=0.05)[0]
                break
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
    if process.poll():
        raise SystemExit(f"This failed: {' '.join(line)}")
    return Run(time.perf_counter() - start, peak / 2**30, output)


@contextmanager
def serving(*args: Any, peaks: list[float] | None = None) -> Iterator[str]:
    """Gives the page's address. The most memory that it held by then, in GiB, joins `peaks`."""
    line = [
        sys.executable,
        "-m",
        "askless",
        "label",
        *map(str, args),
        "--no-browser",
        "--port",
        "0",
    ]
    with subprocess.Popen(
        line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        try:
            address = process.stdout.readline().strip() if process.stdout else ""
            if peaks is not None:
                status = Path(f"/proc/{process.pid}/status").read_text()
                peaks.append(int(status.partition("VmHWM:")[2].split()[0]) / 2**20)
            yield address
        finally:
            process.terminate()
