"""Batches of fits beside SciPy's `curve_fit` on one thread, and single fits beside lmfit.

Usage: fits.py spots FASI BENCH
       fits.py errors FASI ANSWERS_FOLDER
"""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import lmfit
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.integrate import odeint
from scipy.optimize import curve_fit
from threadpoolctl import threadpool_limits

Array = NDArray[np.float64]
SPOTS = 20_000
ROUNDS = 3
START = [400, 2, 2, 1.2, 5]
FORMULA = "floor + height * exp(-((x - x0)^2 + (y - y0)^2) / (2 * width * width))"


def output_of(*command: object) -> bytes:
    return subprocess.run([str(word) for word in command], check=True, capture_output=True).stdout


def spot(places: Array, height: float, x0: float, y0: float, width: float, floor: float) -> Array:
    return floor + height * np.exp(-((places[0] - x0) ** 2 + (places[1] - y0) ** 2) / (2 * width * width))


def by_scipy(table: Path, out: Path) -> tuple[float, float, Array]:
    """The seconds of the fits, those from the file to the answers, and each sum of squares."""
    began = time.perf_counter()
    rows = pd.read_csv(table)[["x", "y", "counts"]].to_numpy(float).reshape(-1, 25, 3).transpose(0, 2, 1).copy()
    read = time.perf_counter()
    fits = [curve_fit(spot, own[:2], own[2], p0=START) for own in rows]
    fitted = time.perf_counter()
    np.savetxt(out, [[*values, *np.sqrt(np.diag(covariance))] for values, covariance in fits], delimiter=",")
    whole = time.perf_counter() - began
    squares = [np.sum((own[2] - spot(own[:2], *values)) ** 2) for own, (values, _) in zip(rows, fits, strict=True)]
    return fitted - read, whole, np.array(squares)


def spots(fasi: str, bench: str, folder: Path) -> None:
    table, out = folder / "spots.csv", folder / "fits.csv"
    output_of(bench, "spots", SPOTS, table)
    start = ",".join(f"{name}={x}" for name, x in zip(["height", "x0", "y0", "width", "floor"], START, strict=True))
    rounds = []
    for _ in range(ROUNDS):
        scipy, scipy_whole, squares = by_scipy(table, folder / "scipy.csv")
        few, many = (json.loads(output_of(bench, "spots", count))["seconds"] / count for count in (SPOTS, 1_000_000))
        began = time.perf_counter()
        output_of(fasi, "fit", FORMULA, table, "--y=counts", "--group-by=spot", f"--start={start}", "--threads=1", "--out", out)
        whole = time.perf_counter() - began
        as_good = np.mean(pd.read_csv(out)["value"] <= squares * (1 + 1e-9))
        rounds.append([1e6 * scipy / SPOTS, 1e6 * few, scipy / SPOTS / few, 1e6 * many, scipy_whole, whole, scipy_whole / whole, as_good])
    names = ["SciPy, µs a fit", "FASI", "ratio", "FASI among a million", "SciPy from the file, s", "FASI", "ratio", "share as good"]
    for name, figures in zip(names, zip(*rounds, strict=True), strict=True):
        print(f"| {name} | {median(figures):.4g} |")


def compare(name: str, found: dict[str, Any], residuals: Callable[[Array], Array]) -> None:
    """lmfit starts a tenth of a standard error from FASI's answer, since it is no global search."""
    values, errors = np.array(found["position"]), np.array(found["standard_errors"])
    parameters = lmfit.create_params(**{f"p{index}": x for index, x in enumerate(values + 0.1 * errors)})
    result = lmfit.minimize(lambda given: residuals(np.array([each.value for each in given.values()])), parameters)
    theirs, their_errors = np.array([[each.value, each.stderr] for each in result.params.values()]).T
    figures = [np.max(abs(values - theirs) / their_errors), np.max(abs(errors / their_errors - 1)), abs(found["aic"] - result.aic)]
    print(f"| {name} | " + " | ".join(f"{figure:.1g}" for figure in figures) + " |")


def errors(fasi: str, folder: Path) -> None:
    def fit(source: str, table: str, *flags: object) -> dict[str, Any]:
        return json.loads(output_of(fasi, "fit", folder / source, folder / table, *flags, "--seed=1", "--json"))

    flu = pd.read_csv(folder / "flu.csv")

    def epidemic(p: Array) -> Array:
        def rates(y: Array, _: float) -> list[float]:
            return [-p[0] * y[0] * y[1] / 1e4, p[0] * y[0] * y[1] / 1e4 - p[1] * y[1]]

        infected = odeint(rates, [1e4 - p[2], p[2]], [0, *flu.day], rtol=1e-12, atol=1e-10)[1:, 1]
        return ((infected - flu.infected) / flu.sigma).to_numpy()

    spectrum = np.loadtxt(folder / "spectrum.csv", delimiter=",")
    hertz, real, imaginary = spectrum[spectrum[:, 2] < 0].T

    def circuit(p: Array) -> Array:
        turn = 2j * np.pi * hertz
        warburg = p[4] / np.tanh(np.sqrt(turn * p[5])) / np.sqrt(turn * p[5])
        misfit = p[0] + 1 / (1 / p[1] + turn * p[2]) + 1 / (1 / (p[3] + warburg) + turn * p[6]) - real - 1j * imaginary
        return np.concatenate([misfit.real, misfit.imag])

    x, y, counts = pd.read_csv(folder / "spots.csv").query("spot == 0")[["x", "y", "counts"]].to_numpy(float).T
    print("| fit | values apart, in standard errors | errors apart, as a share | AIC apart |")
    compare("epidemic", fit("sir.rs", "flu.csv", "--function=residuals", "--params", folder / "sir-params.csv"), epidemic)
    compare("circuit", fit("circuit.rs", "spectrum.csv", "--bounds=0:1,0:1,0:1000,0:1,0:1,0:10000,0:1000"), circuit)
    peaks = fit("peak.rs", "spots.csv", "--group-by=spot", "--params", folder / "peak-params.csv")
    compare("peak", peaks["runs"][0], lambda p: counts - spot(np.array([x, y]), p[2], p[0], p[1], p[3], p[4]))


if __name__ == "__main__":
    with threadpool_limits(1), TemporaryDirectory() as scratch:
        match sys.argv[1:]:
            case ["spots", fasi, bench]:
                spots(fasi, bench, Path(scratch))
            case ["errors", fasi, answers]:
                errors(fasi, Path(answers))
            case _:
                sys.exit(__doc__)
