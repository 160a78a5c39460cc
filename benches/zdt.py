"""pymoo's hypervolume on ZDT1 to ZDT3, by the protocol of `fasi/examples/zdt.rs`. Needs `pip install pymoo`."""

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.indicators.hv import HV
from pymoo.optimize import minimize
from pymoo.problems import get_problem


def volume(name: str, seed: int) -> float:
    front = minimize(get_problem(name), NSGA2(pop_size=100), ("n_eval", 25_000), seed=seed).F
    return float(HV(ref_point=np.array([1.1, 1.1]))(front))


for name in ["zdt1", "zdt2", "zdt3"]:
    print(f"{name.upper()} {np.mean([volume(name, seed) for seed in range(10)]):.5f}")
