"""Time to the right answer on one thread: FASI's default beside the best of SciPy's methods for each problem.

Usage: main.py FASI ANSWERS_FOLDER NIST_FOLDER [PROBLEM...]
"""

import sys
import warnings
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory

from command import run
from peers import methods, seconds_to_target
from problems import Problem, every_problem
from threadpoolctl import threadpool_limits

SEEDS = range(1, 6)
MOST_SECONDS = 20.0


def by_fasi(problem: Problem, seed: int) -> tuple[float, float]:
    """The seconds of the search, and those of the whole command."""
    target = -problem.target if problem.is_maximised else problem.target
    alone = "copies" if problem.program else "threads"
    found, whole = run(sys.argv[1], problem, {"seconds": MOST_SECONDS, "seed": seed, "target": target, alone: 1})
    return (found["seconds"], whole) if found["stop"] == "target" else (MOST_SECONDS, MOST_SECONDS)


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
    print("| problem | FASI, ms | the command, ms | SciPy, ms | by | ratio |\n| --- | --- | --- | --- | --- | --- |")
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
            ratios.append((peer / search, peer / whole))
            times = " | ".join(f"{1e3 * seconds:.3g}" if seconds < 1 else f"{1e3 * seconds:.0f}" for seconds in (search, whole, peer))
            print(f"| {problem.name} | {times} | {best or 'none in time'} | {peer / search:.1f} |", flush=True)
    print("\nGeometric mean: {:.1f} for the search, {:.1f} for the whole command".format(*map(geometric_mean, zip(*ratios))))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main()
