"""Seconds to reach NIST's certified residuals on one thread: FASI's default beside pycma, SciPy's DE and pagmo.

Usage: nist.py FASI NIST_FOLDER
"""

import json
import re
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from itertools import count
from pathlib import Path
from statistics import median

import cma
import numpy as np
import pygmo
from numpy.typing import NDArray
from scipy.optimize import differential_evolution
from threadpoolctl import threadpool_limits

Array = NDArray[np.float64]
SEEDS, MOST_SECONDS, TOLERANCE, WIDTH = 5, 5.0, 1e-8, 10.0
SOURCE = Path(__file__).parent / "../fasi/examples/nist/models.rs"
MODELS: dict[str, Callable[[Array, Array], Array]] = {
    "Misra1a": lambda b, x: b[0] * (1 - np.exp(-b[1] * x)),
    "Chwirut2": lambda b, x: np.exp(-b[0] * x) / (b[1] + b[2] * x),
    "Eckerle4": lambda b, x: b[0] / b[1] * np.exp(-0.5 * ((x - b[2]) / b[1]) ** 2),
    "Rat43": lambda b, x: b[0] / (1 + np.exp(b[1] - b[2] * x)) ** (1 / b[3]),
    "Gauss1": lambda b, x: b[0] * np.exp(-b[1] * x) + sum(b[i] * np.exp(-(((x - b[i + 1]) / b[i + 2]) ** 2)) for i in (2, 5)),
    "Thurber": lambda b, x: (b[0] + x * (b[1] + x * (b[2] + x * b[3]))) / (1 + x * (b[4] + x * (b[5] + x * b[6]))),
}


class Over(Exception):
    """The target or the time limit is reached."""


class Fit:
    """One dataset, with its parameters scaled to the unit cube."""

    def __init__(self, path: Path) -> None:
        text = path.read_text()
        self.path, self.model = path, MODELS[path.stem]
        self.high = np.array([WIDTH * max(map(float, starts)) for starts in re.findall(r"b\d+ =\s+(\S+)\s+(\S+)", text)])
        self.target = float(re.findall(r"Residual Sum of Squares:\s+(\S+)", text)[0]) * (1 + TOLERANCE)
        self.ys, self.xs = np.loadtxt(text.rsplit("Data:", 1)[1].splitlines()[1:]).T
        self.deadline = 0.0

    def residuals(self, points: Array) -> Array:
        """Of a population at once, a point in each column, which is how NumPy is fastest."""
        misfit = self.ys - self.model((points.T * self.high).T[..., None], self.xs)
        values = np.nan_to_num((misfit * misfit).sum(-1), nan=1e300, posinf=1e300)
        if values.min() <= self.target or time.perf_counter() > self.deadline:
            raise Over
        return values


def by_pycma(fit: Fit, seed: int) -> None:
    """Twice the population at each restart."""
    dims, rng = len(fit.high), np.random.default_rng(seed)
    options = {"bounds": [0, 1], "verbose": -9, "seed": rng.integers(1, 1 << 30), "tolfun": 0}
    for restart in count():
        search = cma.CMAEvolutionStrategy(rng.random(dims), 0.25, options | {"popsize": int(4 + 3 * np.log(dims)) << restart})
        while not search.stop():
            points = search.ask()
            search.tell(points, fit.residuals(np.array(points).T).tolist())


def by_scipy(fit: Fit, seed: int) -> None:
    rng, bounds = np.random.default_rng(seed), [(0, 1)] * len(fit.high)
    while True:
        differential_evolution(fit.residuals, bounds, rng=rng, tol=TOLERANCE / 10, polish=False, vectorized=True, updating="deferred")


def by_pagmo(fit: Fit, seed: int) -> None:
    """Self-adaptive DE."""

    class Problem:
        def fitness(self, point: Array) -> list[float]:
            return [float(fit.residuals(point))]

        def get_bounds(self) -> tuple[list[float], list[float]]:
            return [0.0] * len(fit.high), [1.0] * len(fit.high)

    for stream in count(seed << 16):
        members = pygmo.population(Problem(), 10 * len(fit.high), seed=stream)
        pygmo.algorithm(pygmo.sade(10_000, ftol=fit.target * TOLERANCE / 10, xtol=0, seed=stream)).evolve(members)


def seconds_of_peer(peer: Callable[[Fit, int], None], fit: Fit, seed: int) -> float:
    started = time.perf_counter()
    fit.deadline = started + MOST_SECONDS
    try:
        peer(fit, seed)
    except Over:
        pass
    return time.perf_counter() - started


def seconds_of_fasi(fit: Fit, seed: int) -> float:
    flags = {"function": fit.path.stem.lower(), "bounds": ",".join(f"0:{high}" for high in fit.high), "target": fit.target}
    flags |= {"seconds": MOST_SECONDS, "seed": seed, "threads": 1}
    command = [sys.argv[1], "run", str(SOURCE), "--json", "--data", f"xs={fit.path}:x", "--data", f"ys={fit.path}:y"]
    command += [f"--{flag}={value}" for flag, value in flags.items()]
    found = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return found["seconds"] if found["value"] <= fit.target else MOST_SECONDS


def cell(seconds: tuple[float, ...]) -> str:
    middle, reached = median(seconds), sum(each < MOST_SECONDS for each in seconds)
    return (f"{middle * 1e3:.1f}" if middle < MOST_SECONDS else "over the limit") + (f" ({reached})" if reached < SEEDS else "")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("| fit | FASI | pycma | SciPy's DE | pagmo |\n| --- | --- | --- | --- | --- |")
    with threadpool_limits(1):
        for name in MODELS:
            fit, peers = Fit(Path(sys.argv[2], f"{name}.dat")), (by_pycma, by_scipy, by_pagmo)
            rounds = [[seconds_of_fasi(fit, seed), *(seconds_of_peer(peer, fit, seed) for peer in peers)] for seed in range(SEEDS)]
            print(f"| {name} | {' | '.join(map(cell, zip(*rounds)))} |", flush=True)
