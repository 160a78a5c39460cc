"""Problems of the CEC 2006 and CEC 2020 suites. Each gives its cost, its constraints and its equalities."""

from collections.abc import Callable
from math import cos, exp, hypot, log, sin, sqrt

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Outputs = tuple[float, list[float], list[float]]


def rc01(x: Array) -> Outputs:
    area1, area2, q1, dt1, q2, dt2, t, hot1, hot2 = x.tolist()

    def ln(gap: float) -> float:
        return log(abs(gap) + 1e-8)

    flows = [q1 - 1e4 * (t - 100), q2 - 1e4 * (300 - t), q1 - 1e4 * (600 - hot1), q2 - 1e4 * (900 - hot2)]
    means = [dt1 * (ln(hot1 - 100) - ln(600 - t)) - hot1 + t + 500, dt2 * (ln(hot2 - t) - log(600)) - hot2 + t + 600]
    return 35 * (abs(area1) ** 0.6 + abs(area2) ** 0.6), [], [200 * area1 * dt1 - q1, 200 * area2 * dt2 - q2, *flows, *means]


def rc04(x: Array) -> Outputs:
    a1, a2, b1, b2, v1, v2 = x.tolist()
    ka, kb = 0.09755988, 0.0391908
    balances = [a1 + ka * a2 * v1 - 1, a2 - a1 + 0.99 * ka * a2 * v2, b1 + a1 + kb * b1 * v1 - 1, b2 - b1 + a2 - a1 + 0.9 * kb * b2 * v2]
    return -b2, [sqrt(abs(v1)) + sqrt(abs(v2)) - 4], balances


def rc11(x: Array) -> Outputs:
    feed1, feed2, v1, v2, on1, on2, feed = x.tolist()
    made1, made2 = 0.9 * (1 - exp(-0.5 * v1)) * feed1, 0.8 * (1 - exp(-0.4 * v2)) * feed2
    limits = [v1 - 10 * on1, v2 - 10 * on2, feed1 - 20 * on1, feed2 - 20 * on2]
    balances = [on1 + on2 - 1, made1 + made2 - 10, feed1 + feed2 - feed, made1 * on1 + made2 * on2 - 10]
    return 7.5 * on1 + 5.5 * on2 + 7 * v1 + 6 * v2 + 5 * feed, limits, balances


def rc19(x: Array) -> Outputs:
    weld, length, height, width = x.tolist()
    load, arm, young, shear = 6000, 14, 30e6, 12e6
    throat, radius = sqrt(2) * weld * length, hypot(length, weld + height) / 2
    direct, twist = load / throat, load * (arm + length / 2) / (2 * throat * radius)
    section = width * height**2
    buckling = 4.013 * young * height * width**3 / (sqrt(30) * arm**2) * (1 - height / (2 * arm) * sqrt(young / (4 * shear)))
    stress = sqrt(direct**2 + direct * twist * length / radius + twist**2)
    limits = [stress - 13600, 6 * load * arm / section - 30000, weld - width, 6 * load * arm**3 / (young * section) - 0.25, load - buckling]
    return 1.10471 * weld**2 * length + 0.04811 * height * width * (arm + length), limits, []


def g05(x: Array) -> Outputs:
    p, q, a, b = x.tolist()

    def line(angle: float) -> float:
        return 1000 * sin(angle - 0.25)

    flows = [line(-a) + line(-b) + 894.8 - p, line(a) + line(a - b) + 894.8 - q, line(b) + line(b - a) + 1294.8]
    return 3 * p + 1e-6 * p**3 + 2 * q + 2e-6 / 3 * q**3, [a - b - 0.55, b - a - 0.55], flows


def g13(x: Array) -> Outputs:
    a, b, c, d, e = x.tolist()
    return exp(a * b * c * d * e), [], [float(x @ x) - 10, b * c - 5 * d * e, a**3 + b**3 + 1]


def g17(x: Array) -> Outputs:
    p1, p2, v1, v2, q, angle = x.tolist()
    cross, own1, own2 = v1 * v2 / 131.078, 0.90798 * v1**2 / 131.078, 0.90798 * v2**2 / 131.078
    flows = [
        300 - p1 - cross * cos(1.48477 - angle) + own1 * cos(1.47588),
        own2 * cos(1.47588) - p2 - cross * cos(1.48477 + angle),
        own2 * sin(1.47588) - q - cross * sin(1.48477 + angle),
        200 - cross * sin(1.48477 - angle) + own1 * sin(1.47588),
    ]
    return (30 if p1 < 300 else 31) * p1 + (28 if p2 < 100 else 29 if p2 < 200 else 30) * p2, [], flows


CONSTRAINED: dict[str, Callable[[Array], Outputs]] = {function.__name__: function for function in (rc01, rc04, rc11, rc19, g05, g13, g17)}
