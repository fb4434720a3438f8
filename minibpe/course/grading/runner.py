"""Running one notebook's cells in a process and a folder of their own, within limits."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import Any

import psutil

from minibpe.course import registry
from minibpe.course.verdict import Verdict
from minibpe.errors import MinibpeError

_POLL_SECONDS = 0.1
_SECONDS_TO_START = 60
_ENVIRONMENT = {"TQDM_DISABLE": "1", "MPLBACKEND": "agg", "HF_HUB_OFFLINE": "1"}
_ENVIRONMENT |= {"PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Limits:
    seconds: float = 30  # for each statement and each check
    megabytes: int = 2000
    interrupted: Event = field(default_factory=Event)


def run(
    cells: list[str], files: list[Path], wanted: Iterable[str], seed: int, limits: Limits
) -> tuple[list[str], list[Verdict]]:
    """The chapters and the verdicts. After a hang or a crash it starts again without that step."""
    job = {"cells": cells, "wanted": [*wanted], "seed": seed, "megabytes": limits.megabytes}
    job["exercises"] = str(registry.own_folder or "")
    stopped: dict[int, str] = {}
    while True:
        last, ending = _run_once(job | {"stopped": [*stopped.items()]}, files, limits)
        if isinstance(last, dict):
            return last["chapters"], [Verdict(**verdict) for verdict in last["verdicts"]]
        if last is None or last in stopped:
            raise MinibpeError(f"it could not be marked, as it {ending}")
        stopped[last] = ending


def _run_once(job: dict[str, Any], files: list[Path], limits: Limits) -> tuple[Any, str]:
    """The last thing that the worker logged, and how it ended."""
    with tempfile.TemporaryDirectory(prefix="minibpe-", ignore_cleanup_errors=True) as temporary:
        job_file, log, work = (Path(temporary, name) for name in ("job", "log", "work"))
        job_file.write_text(json.dumps(job), encoding="utf-8")
        log.touch()
        work.mkdir()
        for file in files:
            with suppress(OSError):  # an answer that needs it will say so
                shutil.copyfile(file, work / file.name)
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "minibpe.course.grading.worker", job_file, log],
            cwd=work,
            # A mark must not depend on the models or the settings that this machine has.
            env=os.environ | _ENVIRONMENT | {"HF_HUB_CACHE": temporary, "IPYTHONDIR": temporary},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        ending = _watch(process, log, limits)
        whole_lines = log.read_bytes().split(b"\n")[:-1]
        return json.loads(whole_lines[-1]) if whole_lines else None, ending


def _watch(process: "subprocess.Popen[bytes]", log: Path, limits: Limits) -> str:
    """A step is charged for computing and for sleeping, but not for waiting its turn at a core."""
    family: set[psutil.Process] = set()
    logged, computed, charged = 0, 0.0, 0.0
    try:
        while not limits.interrupted.is_set():
            with suppress(subprocess.TimeoutExpired):
                return f"crashed Python (exit code {process.wait(_POLL_SECONDS)})"
            with suppress(psutil.Error, OSError):
                worker = psutil.Process(process.pid)
                family |= (alive := {worker, *worker.children(recursive=True)})
                if sum(member.memory_info().rss for member in alive) > limits.megabytes << 20:
                    return f"used over {limits.megabytes} MB of memory"
                before, computed = computed, sum(sum(one.cpu_times()[:4]) for one in alive)
                if computed > before:
                    charged += computed - before
                elif not any(map(_is_waiting_its_turn, alive)):
                    charged += _POLL_SECONDS
                if logged != (logged := log.stat().st_size):
                    charged = 0
            if charged > (seconds := limits.seconds if logged else _SECONDS_TO_START):
                return f"ran for over {seconds:g} s"
        raise KeyboardInterrupt
    finally:
        process.kill()
        for member in family:
            with suppress(psutil.Error):
                member.kill()
        process.wait()


def _is_waiting_its_turn(process: psutil.Process) -> bool:
    # Other systems call a sleeping process "running" too.
    return psutil.LINUX and process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
