"""The problems of the benchmark, each as flags for `fasi run` and as NumPy for SciPy."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from constrained import CONSTRAINED
from numpy.typing import NDArray
from scipy.integrate import odeint
from scipy.optimize import least_squares
from scipy.spatial.distance import pdist

Array = NDArray[np.float64]
NIST_SOURCE = Path(__file__).resolve().parents[2] / "fasi/examples/nist/models.rs"
NIST_MODELS: dict[str, Callable[[Array, Array], Array]] = {
    "Misra1a": lambda b, x: b[0] * (1 - np.exp(-b[1] * x)),
    "Chwirut2": lambda b, x: np.exp(-b[0] * x) / (b[1] + b[2] * x),
    "Eckerle4": lambda b, x: b[0] / b[1] * np.exp(-0.5 * ((x - b[2]) / b[1]) ** 2),
    "Rat43": lambda b, x: b[0] / (1 + np.exp(b[1] - b[2] * x)) ** (1 / b[3]),
    "Gauss1": lambda b, x: b[0] * np.exp(-b[1] * x) + sum(b[i] * np.exp(-(((x - b[i + 1]) / b[i + 2]) ** 2)) for i in (2, 5)),
    "Thurber": lambda b, x: (b[0] + x * (b[1] + x * (b[2] + x * b[3]))) / (1 + x * (b[4] + x * (b[5] + x * b[6]))),
}


@dataclass
class Problem:
    """A minimum to reach. It has exactly one of `value`, `residuals`, `outputs` and `program`."""

    name: str
    flags: list[str]
    bounds: Sequence[Sequence[float]]
    target: float
    value: Callable[[Array], float] | None = None
    residuals: Callable[[Array], Array] | None = None
    #: The value, the constraints, and the equalities, which are met within `tolerance`.
    outputs: Callable[[Array], tuple[float, Sequence[float], Sequence[float]]] | None = None
    program: Path | None = None
    tolerance: float = 1e-4
    integers: list[int] = field(default_factory=list)
    #: FASI's function is the negative of SciPy's.
    is_maximised: bool = False
    #: The evaluations that the problem's source allows, if it sets a limit.
    budget: int | None = None


def columns(path: Path, first: int = 0, last: int = 2) -> Array:
    return np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(first, last)).T


def data(path: Path, **parameters: str) -> list[str]:
    return [f"--data={parameter}={path}:{column}" for parameter, column in parameters.items()]


def cluster(x: Array) -> float:
    inverse = pdist(x.reshape(-1, 3), "sqeuclidean") ** -3
    return float(4 * inverse @ (inverse - 1))


def reactors(x: Array) -> tuple[float, list[float], list[float]]:
    a1, a2, b1, b2, v1, v2 = x
    ka, kb = 0.09755988, 0.0391908
    balances = [a1 + ka * a1 * v1 - 1, a2 - a1 + 0.99 * ka * a2 * v2, b1 + a1 + kb * b1 * v1 - 1, b2 - b1 + a2 - a1 + 0.9 * kb * b2 * v2]
    return -b2, [v1**0.5 + v2**0.5 - 4], balances


def smooth(folder: Path) -> Iterator[Problem]:
    def source(name: str) -> list[str]:
        return [str(folder / f"{name}.rs")]

    yield Problem("chain", source("chain"), [(-1, 2)] * 400, 1 + 1e-6, residuals=lambda x: np.diff(x, prepend=0, append=1) * 401**0.5)
    yield Problem("sphere", ["sphere"], [(-100, 100)] * 10_000, 1e-6, value=lambda x: float(x @ x), budget=40_000)
    yield Problem("13 atoms", source("cluster"), [(-2, 2)] * 39, -44.3268, value=cluster)
    yield Problem("38 atoms", source("cluster"), [(-2, 2)] * 114, -173.9284, value=cluster)
    yield Problem("wide bounds", source("rosenbrock"), [(-1e20, 1e20)] * 2, 1e-8, residuals=lambda x: np.array([10 * (x[1] - x[0] ** 2), 1 - x[0]]))
    yield Problem("on a sphere", source("on-a-sphere"), [(-5, 5)] * 10, -10 + 1e-5, outputs=lambda x: (x.sum(), [], [float(x @ x) - 10]), tolerance=1e-6)
    box = [(0.0, 1.0)] * 4 + [(1e-5, 16)] * 2
    yield Problem("reactors", [*source("reactors"), "--set=tol=1e-9"], box, -0.38881, outputs=reactors, tolerance=1e-9, is_maximised=True)
    box = [(0.5, 4), (0.1, 2), (1, 4), (-1, 1), (-1, 1)]
    yield Problem("oscillator", [], box, 1e-8, program=folder / "oscillator.py", budget=150)
    yield Problem("hartmann", [], [(0, 1)] * 6, -3.322, program=folder / "hartmann.py", budget=150)


def constrained(folder: Path) -> Iterator[Problem]:
    for case in json.loads((folder / "constrained.json").read_text()):
        name, integers = case["name"], [number - 1 for number in case["integers"]]
        flags = [str(folder / "constrained.rs"), f"--function={name}"]
        target = case["best"] + 1e-4 * min(1, abs(case["best"]))
        yield Problem(name, flags, case["bounds"], target, outputs=CONSTRAINED[name], integers=integers, budget=case["budget"])
    values, weights = columns(folder / "items.csv")
    flags = [str(folder / "knapsack.rs"), *data(folder / "items.csv", values="value", weights="weight"), "--set=capacity=341045"]
    yield Problem(
        "knapsack", flags, [(0, 1)] * 50, -142156, outputs=lambda x: (-x @ values, [x @ weights - 341045], []), integers=list(range(50)), is_maximised=True
    )


def fits(folder: Path, scratch: Path) -> Iterator[Problem]:
    times, speeds = columns(folder / "velocities.csv")
    flags = [str(folder / "wave.rs"), *data(folder / "velocities.csv", xs="x", ys="y")]
    box = [(0, 30), (1, 5000), (-3.1416, 3.1416), (-20, 20)]
    yield Problem("wave", flags, box, 4375.7136, residuals=lambda p: speeds - (p[0] * np.sin(2 * np.pi * times / p[1] + p[2]) + p[3]))

    spectrum = np.loadtxt(folder / "spectrum.csv", delimiter=",")
    hertz, real, imaginary = spectrum[spectrum[:, 2] < 0].T

    def circuit(p: Array) -> Array:
        jw = 2j * np.pi * hertz
        root = np.sqrt(jw * p[5])
        misfit = p[0] + 1 / (1 / p[1] + jw * p[2]) + 1 / (1 / (p[3] + p[4] / (root * np.tanh(root))) + jw * p[6]) - real - 1j * imaginary
        return np.concatenate([misfit.real, misfit.imag])

    flags = [str(folder / "circuit.rs"), f"--data=d={folder / 'spectrum.csv'}"]
    yield Problem("circuit", flags, [(0, high) for high in (1, 1, 1000, 1, 1, 10_000, 1000)], 1.40314e-5, residuals=circuit)

    days, infected, sigma = columns(folder / "flu.csv", 1, 4)

    def epidemic(p: Array) -> Array:
        def rates(y: Array, _: float) -> list[float]:
            return [-p[0] * y[0] * y[1] / 1e4, p[0] * y[0] * y[1] / 1e4 - p[1] * y[1]]

        return (odeint(rates, [1e4 - p[2], p[2]], np.append(0, days), rtol=1e-10)[1:, 1] - infected) / sigma

    flags = [str(folder / "sir.rs"), "--function=chi2", *data(folder / "flu.csv", day="day", infected="infected", sigma="sigma")]
    yield Problem("epidemic", flags, [(0.01, 3), (0.01, 1), (0.1, 100)], 44.9245, residuals=epidemic)

    spot = scratch / "spot.csv"
    spot.write_text("".join(line for line in (folder / "spots.csv").open() if line.startswith(("spot,", "0,"))))
    xs, ys, counts = columns(spot, 1, 4)

    def peak(p: Array) -> Array:
        return counts - p[4] - p[2] * np.exp(-((xs - p[0]) ** 2 + (ys - p[1]) ** 2) / (2 * p[3] ** 2))

    flags = [str(folder / "peak.rs"), *data(spot, x="x", y="y", counts="counts")]
    least = 2 * least_squares(peak, [3, 3, counts.max(), 1, counts.min()], ftol=1e-14).cost
    yield Problem("peak", flags, [(0, 6), (0, 6), (1, 2000), (0.5, 3), (0, 100)], least * (1 + 1e-8), residuals=peak)


def nist_fit(path: Path) -> Problem:
    """Each parameter ranges from 0 to ten times the larger of its starting values."""
    text = path.read_text()
    box = [(0, 10 * max(map(float, starts))) for starts in re.findall(r"b\d+ =\s+(\S+)\s+(\S+)", text)]
    certified = float(re.findall(r"Residual Sum of Squares:\s+(\S+)", text)[0])
    ys, xs = np.loadtxt(text.rsplit("Data:", 1)[1].splitlines()[1:]).T
    flags = [str(NIST_SOURCE), f"--function={path.stem.lower()}", *data(path, xs="x", ys="y")]
    return Problem(path.stem, flags, box, certified * (1 + 1e-8), residuals=lambda b: ys - NIST_MODELS[path.stem](b, xs))


def every_problem(answers: Path, nist: Path, scratch: Path) -> list[Problem]:
    return [*smooth(answers), *constrained(answers), *fits(answers, scratch), *(nist_fit(nist / f"{name}.dat") for name in NIST_MODELS)]
