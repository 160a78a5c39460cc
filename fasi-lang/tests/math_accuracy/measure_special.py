"""Prints the worst errors of the error and gamma functions, in ULP. Needs mpmath.

Usage: measure_special.py PATH_OF_FASI
"""

import json
import math
import random
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import mpmath as mp

mp.mp.prec = 120
POINTS = 4000
# type: (libm's suffix, bits of the mantissa, least exponent, greatest number)
TYPES = {"f32": ("f", 24, -125, 3.4e38), "f64": ("", 53, -1021, 1.79e308)}


def ln_gamma(x):
    return mp.log(abs(mp.gamma(x)))


def even(low, high):
    return lambda: random.uniform(low, high)


def powers(low, high):
    return lambda: 10 ** random.uniform(low, high)


# (name, remark, reference, the least size whose ULP counts, ways to draw an argument)
CASES = [
    ("erf", "", mp.erf, 0, [even(-1, 1), even(0.9, 1.5), even(-6, 6), powers(-37, 0)]),
    ("erfc", "", mp.erfc, 0, [even(-3, 0.5), even(0.4, 2), even(2, 10), even(9, 28)]),
    ("tgamma", "above 0", mp.gamma, 0, [even(0, 8), even(8, 35), even(35, 172), powers(-37, 0)]),
    ("tgamma", "below 0", mp.gamma, 0, [even(-1, 0), even(-8, 0), even(-42, -8), even(-185, -42)]),
    ("lgamma", "above 0", ln_gamma, 0, [even(0, 3), even(3, 8), even(8, 30), powers(-37, 30)]),
    ("lgamma", "below 0", ln_gamma, 4, [even(-2, 0), even(-8, -2), even(-30, -8), even(-1000, -30)]),
]


def evaluate(name, kind, points):
    """The function's values, which the command gives as constraints."""
    body = f"(0.0, x.iter().map(|x| libm::{name}{TYPES[kind][0]}(*x)).collect())"
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "f.rs")
        source.write_text(f"fn f(x: &[{kind}]) -> ({kind}, Vec<{kind}>) {{ {body} }}")
        command = [sys.argv[1], "eval", source, "--json", "--at", ",".join(map(repr, points))]
        return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["constraints"]


def worst_error(name, kind, reference, least, draw):
    _, bits, least_exponent, greatest = TYPES[kind]
    points = [draw() for _ in range(POINTS)]
    if kind == "f32":
        points = [struct.unpack("f", struct.pack("f", x))[0] for x in points]
    exact = {x: reference(mp.mpf(x)) for x in points if x > 0 or x != math.floor(x)}
    points = [x for x, y in exact.items() if abs(y) < greatest]
    if not points:
        return 0

    def error(x, found):
        exponent = max(mp.frexp(max(abs(exact[x]), least))[1], least_exponent)
        return abs(found - exact[x]) / mp.ldexp(1, exponent - bits)

    return max(map(error, points, evaluate(name, kind, points)))


if __name__ == "__main__":
    random.seed(1)
    for name, remark, reference, least, draws in CASES:
        errors = [max(worst_error(name, kind, reference, least, draw) for draw in draws) for kind in TYPES]
        print(name, remark, *(f"{kind} {float(error):.1f}" for kind, error in zip(TYPES, errors)))
