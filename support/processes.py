"""Measures the time and the memory of a whole process, on Linux."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

# A child starts with its parent's peak memory on record, so a small process must launch it.
LAUNCHER = """
import os, subprocess, sys
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    cpu: float
    megabytes: float
    wall: float


def run(command, source=os.devnull, cores=1):
    chosen = sorted(os.sched_getaffinity(0))[-cores:]
    started = time.monotonic()
    with open(source, "rb") as stdin:
        usage = subprocess.check_output(
            [sys.executable, "-c", LAUNCHER, *command],
            stdin=stdin,
            preexec_fn=lambda: os.sched_setaffinity(0, chosen),
        )
    return Cost(*map(float, usage.split()), time.monotonic() - started)


def saved(name, text):
    """Writes the input of a process, and gives its name."""
    Path(name).write_text(text, "utf-8")
    return name
