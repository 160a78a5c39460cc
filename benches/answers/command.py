"""Runs a problem through `fasi run`."""

import json
import subprocess
import sys
import time
from collections.abc import Mapping
from typing import Any

from problems import Problem


def run(fasi: str, problem: Problem, settings: Mapping[str, object]) -> tuple[dict[str, Any], float]:
    """What the command reports, and the seconds that it takes from start to end."""
    boxes = [f"{low}:{high}" for low, high in problem.bounds]
    flags = {"bounds": ",".join(boxes if len(set(boxes)) > 1 else boxes[:1]), "dims": len(boxes), **settings}
    flags |= {"command": f"{sys.executable} {problem.program}"} if problem.program else {}
    flags |= {"integer": ",".join(str(index + 1) for index in problem.integers)} if problem.integers else {}
    command = [fasi, "run", *problem.flags, "--json", *(f"--{flag}={value}" for flag, value in flags.items())]
    started = time.perf_counter()
    output = subprocess.run(command + ["--maximize"] * problem.is_maximised, check=True, capture_output=True).stdout
    seconds = time.perf_counter() - started
    return json.loads(output), seconds
