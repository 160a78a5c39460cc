"""Time to the right answer on one thread: FASI's default beside the best of SciPy's methods for each problem.

Usage: main.py FASI ANSWERS_FOLDER NIST_FOLDER [PROBLEM...]
"""

import sys
import warnings
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory
from typing import Any

from command import run
from peers import methods, seconds_to_target
from problems import Problem, every_problem
from threadpoolctl import threadpool_limits

SEEDS = range(1, 6)
MOST_SECONDS = 20.0


def to_target(problem: Problem) -> dict[str, object]:
    target = -problem.target if problem.is_maximised else problem.target
    return {"seconds": MOST_SECONDS, "target": target, "copies" if problem.program else "threads": 1}


def seconds_of(found: dict[str, Any]) -> float:
    return found["seconds"] if found["stop"] == "target" else MOST_SECONDS


def by_fasi(problem: Problem, seed: int) -> tuple[float, float]:
    """The seconds of the search in a new process, and those of the whole command."""
    found, whole = run(sys.argv[1], problem, {**to_target(problem), "seed": seed})
    return seconds_of(found), max(whole, seconds_of(found))


def warm_seconds(problem: Problem) -> float:
    """The median of the seeds' searches in a process that has run one before, which is how SciPy is timed."""
    batch, _ = run(sys.argv[1], problem, {**to_target(problem), "seed": SEEDS[0] - 1, "runs": len(SEEDS) + 1})
    return median(map(seconds_of, batch["runs"][1:]))


def best_method(problem: Problem) -> str:
    """A method is dropped once most of its seeds have taken longer than the best median so far."""
    best, limit = "", MOST_SECONDS
    for name, method in methods(problem).items():
        seconds: list[float] = []
        for seed in SEEDS:
            seconds.append(seconds_to_target(problem, method, seed, limit))
            if 2 * seconds.count(limit) > len(SEEDS):
                break
        else:
            best, limit = name, median(seconds)
    return best


def main() -> None:
    print("| problem | FASI, ms | warm | the command | SciPy, ms | by | ratio |\n| --- | --- | --- | --- | --- | --- | --- |")
    ratios = []
    with TemporaryDirectory() as scratch, threadpool_limits(1):
        for problem in every_problem(Path(sys.argv[2]), Path(sys.argv[3]), Path(scratch)):
            if problem.name not in (sys.argv[4:] or [problem.name]):
                continue
            best = best_method(problem)
            rounds = [
                (*by_fasi(problem, seed), seconds_to_target(problem, methods(problem)[best], seed, MOST_SECONDS) if best else MOST_SECONDS)
                for seed in SEEDS
            ]
            search, whole, peer = map(median, zip(*rounds))
            # A program's time is mostly that of starting it, which SciPy pays in each search too.
            warm = search if problem.program else warm_seconds(problem)
            ratios.append((peer / search, peer / warm, peer / whole))
            times = " | ".join(f"{1e3 * seconds:.3g}" if seconds < 1 else f"{1e3 * seconds:.0f}" for seconds in (search, warm, whole, peer))
            print(f"| {problem.name} | {times} | {best or 'none in time'} | {peer / search:.1f} |", flush=True)
    print("\nGeometric mean: {:.1f} for the search, {:.1f} warm, {:.1f} for the whole command".format(*map(geometric_mean, zip(*ratios))))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main()
