"""SciPy's methods, each restarted from random points until it reaches a problem's target."""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import lru_cache

import numpy as np
from problems import Array, Problem
from scipy import optimize

#: SLSQP ends a hair outside its constraints, and is forgiven this much.
FORGIVEN = 1e-8
MOST_DENSE = 500


class Over(Exception):
    """The target or the time limit is reached."""


class Attempt:
    """One seed's search of one problem, which ends at the first evaluation that reaches the target."""

    def __init__(self, problem: Problem, seed: int, seconds: float, exits: ExitStack) -> None:
        self.problem, self.rng = problem, np.random.default_rng(seed)
        self.low, self.high = np.array(problem.bounds, dtype=float).T
        self.deadline = time.perf_counter() + seconds
        # SciPy asks for the value and the constraints apart, and that is not to cost it two evaluations.
        self.outputs = lru_cache(maxsize=128)(self.evaluate)
        if problem.program:
            pipe = subprocess.PIPE
            self.program = exits.enter_context(subprocess.Popen([sys.executable, problem.program], stdin=pipe, stdout=pipe, text=True))

    def check(self, value: float, is_feasible: bool = True) -> None:
        if (value <= self.problem.target and is_feasible) or time.perf_counter() > self.deadline:
            raise Over

    def start(self) -> Array:
        point = self.low + self.rng.random(len(self.low)) * (self.high - self.low)
        point[self.problem.integers] = point[self.problem.integers].round()
        return point

    def residuals(self, x: Array) -> Array:
        assert self.problem.residuals
        residuals = self.problem.residuals(x)
        value = float(residuals @ residuals)
        self.check(value, value > self.problem.target or bool(np.all((self.low <= x) & (x <= self.high))))
        return residuals

    def evaluate(self, point: bytes) -> tuple[float, Array]:
        """The value, and the room that each constraint has left. An equality is two of those."""
        assert self.problem.outputs
        value, constraints, equalities = self.problem.outputs(np.frombuffer(point))
        room = [-g for g in constraints] + [self.problem.tolerance + side * h for h in equalities for side in (1, -1)]
        self.check(value, min(room) >= -FORGIVEN)
        return value, np.array(room)

    def value(self, x: Array) -> float:
        if self.problem.outputs:
            self.check(np.inf)
            return self.outputs(x.tobytes())[0]
        if self.problem.residuals:
            residuals = self.residuals(x)
            return float(residuals @ residuals)
        if self.problem.value:
            value = self.problem.value(x)
        else:
            assert self.program.stdin and self.program.stdout
            print(*x.tolist(), file=self.program.stdin, flush=True)
            value = float(self.program.stdout.readline())
        self.check(value)
        return value

    def constraints(self) -> list[optimize.NonlinearConstraint]:
        return [optimize.NonlinearConstraint(lambda x: self.outputs(x.tobytes())[1], 0, np.inf)] if self.problem.outputs else []


def least_squares(method: str) -> Callable[[Attempt], object]:
    def run(attempt: Attempt) -> object:
        box = (-np.inf, np.inf) if method == "lm" else (attempt.low, attempt.high)
        return optimize.least_squares(attempt.residuals, attempt.start(), bounds=box, method=method, x_scale="jac", ftol=1e-10)

    return run


def minimize(method: str, **options: float) -> Callable[[Attempt], object]:
    def run(attempt: Attempt) -> object:
        start, low, high = attempt.start(), attempt.low.copy(), attempt.high.copy()
        integers = attempt.problem.integers
        low[integers] = high[integers] = start[integers]
        rooms = [{"type": "ineq", "fun": constraint.fun} for constraint in attempt.constraints()]
        return optimize.minimize(attempt.value, start, method=method, bounds=optimize.Bounds(low, high), constraints=rooms, options=options)

    return run


def differential_evolution(attempt: Attempt) -> object:
    whole = np.isin(np.arange(len(attempt.low)), attempt.problem.integers)
    box = attempt.problem.bounds
    return optimize.differential_evolution(attempt.value, box, rng=attempt.rng, tol=1e-9, constraints=attempt.constraints(), integrality=whole)


def basinhopping(attempt: Attempt) -> object:
    local = {"method": "L-BFGS-B", "bounds": attempt.problem.bounds}
    return optimize.basinhopping(attempt.value, attempt.start(), niter=1000, minimizer_kwargs=local, rng=attempt.rng)


def milp(attempt: Attempt) -> object:
    """For a problem that is linear in its integers. The coefficients are read off one evaluation each."""
    value, room = zip(*(attempt.outputs(unit.tobytes()) for unit in np.eye(len(attempt.low))))
    empty = attempt.outputs(np.zeros(len(attempt.low)).tobytes())[1]
    limit = optimize.LinearConstraint((empty - np.array(room)).T, ub=empty)
    found = optimize.milp(value, constraints=limit, integrality=1, bounds=(attempt.low, attempt.high), options={"mip_rel_gap": 0})
    return attempt.value(found.x.round())


def methods(problem: Problem) -> dict[str, Callable[[Attempt], object]]:
    """Those that can take the problem, the likeliest first."""
    if len(problem.integers) == len(problem.bounds):
        return {"milp": milp, "differential_evolution": differential_evolution}
    is_small = len(problem.bounds) <= MOST_DENSE
    suited = {
        "least_squares (lm)": (problem.residuals, least_squares("lm")),
        "least_squares (trf)": (problem.residuals, least_squares("trf")),
        "SLSQP": (is_small, minimize("SLSQP", ftol=1e-12, maxiter=500)),
        "L-BFGS-B": (not problem.outputs, minimize("L-BFGS-B", ftol=1e-13, gtol=1e-9, maxfun=10**9)),
        "COBYQA": (len(problem.bounds) <= 10, minimize("COBYQA")),
        "basinhopping": (problem.value and is_small, basinhopping),
        "differential_evolution": (len(problem.bounds) <= 10, differential_evolution),
    }
    return {name: method for name, (suits, method) in suited.items() if suits}


def seconds_to_target(problem: Problem, method: Callable[[Attempt], object], seed: int, limit: float) -> float:
    """It is `limit` if the target was not reached by then."""
    with ExitStack() as exits:
        started = time.perf_counter()
        attempt = Attempt(problem, seed, limit, exits)
        with suppress(Over):
            while time.perf_counter() < attempt.deadline:
                # A start where the residuals are not finite is refused.
                with suppress(ValueError, OverflowError):
                    method(attempt)
        return min(time.perf_counter() - started, limit)
