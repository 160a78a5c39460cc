"""How many seeds reach the right answer when FASI's default is told nothing of it.

Usage: seeds.py FASI ANSWERS_FOLDER NIST_FOLDER [PROBLEM...]
"""

import sys
from collections import Counter
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from command import run
from problems import every_problem

SEEDS = range(1, 11)


def main() -> None:
    print("| problem | budget | right, of 10 | median ms | median evaluations | stops |\n| --- | --- | --- | --- | --- | --- |")
    with TemporaryDirectory() as scratch:
        for problem in every_problem(Path(sys.argv[2]), Path(sys.argv[3]), Path(scratch)):
            if problem.name not in (sys.argv[4:] or [problem.name]):
                continue
            budget = {"evaluations": problem.budget} if problem.budget else {}
            runs = [run(sys.argv[1], problem, {"seed": seed, **budget})[0] for seed in SEEDS]
            sign = -1 if problem.is_maximised else 1
            right = sum(found["feasible"] and sign * found["value"] <= problem.target for found in runs)
            seconds, evaluations = (median(found[key] for found in runs) for key in ("seconds", "evaluations"))
            stops = ", ".join(f"{count} {stop}" for stop, count in Counter(found["stop"] for found in runs).items())
            print(f"| {problem.name} | {problem.budget or ''} | {right} | {1e3 * seconds:.1f} | {evaluations:.0f} | {stops} |", flush=True)


if __name__ == "__main__":
    main()
