"""Runs commands and prints figures. The script's first argument is the build folder."""
import dataclasses
import os
import pathlib
import subprocess
import sys
import tempfile
import time
from typing import Any

ROUNDS = 3
BUILD = pathlib.Path(sys.argv[1])
Command = list[Any]


@dataclasses.dataclass(order=True)
class Run:
    cpu_s: float
    mib: float
    printed: bytes
    wall_s: float


def run_once(command: Command) -> Run:
    with tempfile.TemporaryFile() as out:
        start = time.perf_counter()
        child = subprocess.Popen(list(map(str, command)), stdout=out, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 1):
            sys.exit(f"failed: {command}")
        out.seek(0)
        return Run(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, out.read(),
                   time.perf_counter() - start)


def fastest(*commands: Command) -> list[Run]:
    """The commands take turns, so that a busy spell slows them all."""
    rounds = [[run_once(command) for command in commands] for _ in range(ROUNDS)]
    return [min(runs) for runs in zip(*rounds)]


def fleetplan(*arguments: Any) -> Command:
    return [BUILD / "fleetplan", *arguments, "-o", "json"]


def show(what: str, figure: float, most: float | None = None, least: float | None = None) -> None:
    missed = (most is not None and figure > most) or (least is not None and figure < least)
    verdict = f"  target {most or least:g}{': MISSED' * missed}" if most or least else ""
    print(f"  {what:<62}{figure:9.2f}{verdict}", flush=True)
