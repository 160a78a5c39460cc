"""Derives the polynomial coefficients in src/math and src/front/crates/special.rs. Needs mpmath, numpy and scipy.

Usage: fit_polynomials.py [NAME...]

Each fit is a weighted minimax on a Chebyshev grid. Coefficients are rounded one at a time, lowest
first, and the rest are fitted again so that they absorb the rounding.
"""

import sys

import mpmath as mp
import numpy as np
from mpmath import asin, atan, atanh, cos, cosh, exp, expm1, log1p, pi, sin, sinh, sqrt, tan, tanh
from scipy.optimize import linprog

mp.mp.prec = 200
FLOATS = {"f32": np.float32, "f64": np.float64}


def odd(f):
    """P in f(r) = r + r^3 P(r^2), weighted for the relative error of f."""
    return lambda z: ((f(sqrt(z)) / sqrt(z) - 1) / z, z * sqrt(z) / f(sqrt(z)))


def even(f):
    """P in f(r) = 1 + r^2 P(r^2), weighted for the relative error of f."""
    return lambda z: ((f(sqrt(z)) - 1) / z, z / f(sqrt(z)))


def log_ratio(s):
    return 2 * atanh(s / 2)


def pow_log(z):
    p, weight = odd(log_ratio)(z)
    return (p - mp.mpf(1) / 12) / z, weight * z


def erf_near_zero(z):
    """P in erf(r) = r + r P(r^2)."""
    ratio = mp.erf(sqrt(z)) / sqrt(z)
    return ratio - 1, 1 / ratio


def erfc_tail(t):
    """P in erfc(x) = exp(-x^2) P(t) / (x + 1/2), where t = (x - 4) / (x + 4)."""
    x = 4 * (1 + t) / (1 - t)
    p = mp.erfc(x) * exp(x * x) * (x + 0.5)
    return p, 1 / p


def gamma_near_two(r):
    """P in gamma(2 + r) = 1 + r P(r)."""
    return (mp.gamma(2 + r) - 1) / r, r / mp.gamma(2 + r)


def stirling_rest(x):
    """What Stirling's formula leaves of ln gamma(x)."""
    return mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * pi) / 2


def ln_gamma_between_zeros(t):
    """P in ln gamma(x) = (x - 1) (x - 2) P(t), where t = (x - 2) / (x + 2)."""
    x = 2 * (1 + t) / (1 - t)
    p = mp.loggamma(x) / (x - 1) / (x - 2)
    return p, 1 / p


# name: (x -> (target, weight), low, high, number of coefficients for each type)
FITS = {
    "sin_half_turn": (odd(sin), 0, 1.585**2, {"f32": 4}),
    "sin": (odd(sin), 0, 0.7854**2, {"f64": 6}),
    "cos": (even(cos), 0, 0.7854**2, {"f64": 7}),
    "tan": (odd(tan), 0, 0.792**2, {"f32": 7, "f64": 15}),
    "asin": (odd(asin), 0, 0.25, {"f32": 5, "f64": 12}),
    "atan": (odd(atan), 0, 0.25, {"f32": 5, "f64": 12}),
    "sinh": (odd(sinh), 0, 0.3466**2, {"f32": 2, "f64": 5}),
    "cosh": (even(cosh), 0, 0.3466**2, {"f32": 3, "f64": 6}),
    "tanh": (odd(tanh), 0, 0.75**2, {"f32": 6, "f64": 13}),
    "exp": (lambda r: ((expm1(r) - r) / r**2, r**2 / exp(r)), -0.3467, 0.3467, {"f32": 5, "f64": 10}),
    "exp_m1": (lambda r: ((expm1(r) - r) / r**2, r**2 / expm1(r)), -0.3466, 0.3466, {"f32": 6, "f64": 11}),
    "exp2": (lambda r: ((2**r - 1) / r, r / 2**r), -0.5, 0.5, {"f32": 6, "f64": 11}),
    "ln": (lambda f: ((log1p(f) - f) / f**2, f**2 / log1p(f)), -0.2929, 0.4143, {"f32": 8}),
    "ln_ratio": (lambda z: (2 * odd(atanh)(z)[0], z / 2), 0, 0.1716**2, {"f64": 7}),
    "pow_ln": (pow_log, 0, 0.3432**2, {"f32": 3, "f64": 7}),
    "cbrt": (lambda f: (1 / mp.cbrt(1 + f), mp.cbrt(1 + f)), -0.2929, 0.4143, {"f32": 5, "f64": 5}),
    "erf": (erf_near_zero, 0, 1, {"f32": 7, "f64": 13}),
    "erfc": (erfc_tail, -0.778, 0.75, {"f32": 11, "f64": 23}),
    "gamma": (gamma_near_two, -0.5, 0.5, {"f32": 9, "f64": 19}),
    "gamma_large": (lambda w: (sqrt(2 * pi) * exp(stirling_rest(1 / w)), 0.4), 0, 0.125, {"f32": 4, "f64": 10}),
    "ln_gamma": (ln_gamma_between_zeros, -0.6, 0.6, {"f32": 15, "f64": 33}),
    "ln_gamma_large": (lambda z: (stirling_rest(1 / sqrt(z)) / sqrt(z), sqrt(z) / 8), 0, 1 / 64, {"f32": 2, "f64": 6}),
}


def minimax_step(basis, residual):
    """The combination of the columns of `basis` nearest to `residual` in the maximum norm."""
    q, r = np.linalg.qr(basis)
    scale = np.abs(residual).max()
    ones = np.ones((len(q), 1))
    best = linprog(
        [0] * q.shape[1] + [1],
        A_ub=np.block([[q, -ones], [-q, -ones]]),
        b_ub=np.concatenate([residual, -residual]) / scale,
        bounds=(None, None),
    )
    return np.linalg.solve(r, best.x[:-1]) * scale


def fit(name, kind):
    """Returns the coefficients, lowest first, and the largest weighted error."""
    target, low, high, counts = FITS[name]
    count, points = counts[kind], 400
    xs = [low + (high - low) * (1 - cos(pi * (i + 0.5) / points)) / 2 for i in range(points)]
    rows = [(x, *target(x)) for x in xs]
    basis = np.array([[float(w * x**j) for j in range(count)] for x, _, w in rows])
    coefficients = [mp.mpf(0)] * count

    def residual():
        return np.array([float(w * (y - mp.polyval(coefficients[::-1], x))) for x, y, w in rows])

    for first in range(count):
        # The solver works in doubles, so the first fit is refined against exact residuals.
        for _ in range(4 if first == 0 else 1):
            for j, step in enumerate(minimax_step(basis[:, first:], residual()), first):
                coefficients[j] += float(step)
        coefficients[first] = mp.mpf(float(FLOATS[kind](float(coefficients[first]))))
    if name == "sin_half_turn":
        # Lowered just enough that rounding errors never lift the peak above 1.
        coefficients[-1] -= 600 * float(np.spacing(np.float32(coefficients[-1])))
    return [FLOATS[kind](float(c)) for c in coefficients], np.abs(residual()).max()


if __name__ == "__main__":
    for name in sys.argv[1:] or FITS:
        for kind in FITS[name][3]:
            coefficients, error = fit(name, kind)
            print(f"{name} {kind} (error {error:.1e}):", *coefficients)
