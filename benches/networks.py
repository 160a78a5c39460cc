"""`fasi nn search` and its trainer beside scikit-learn's MLP.

Usage: networks.py BUILD_FOLDER TABLES [speed|optdigits|wdbc|concrete]...
The first folder holds the release builds of `fasi` and `bench`.
"""

import json
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path
from statistics import mean, median
from typing import Any

import numpy as np
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

HIDDEN = (64, 32)
BUILD, TABLES = Path(sys.argv[1]), Path(sys.argv[2])


def search(train: Path, test: Path, target: int, seed: int) -> dict[str, Any]:
    command = [BUILD / "fasi", "nn", "search", train, "--test", test, "--target", str(target), "--seed", str(seed), "--json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def report(name: str, found: list[dict[str, Any]], theirs: list[float], inputs: int, outputs: int) -> None:
    ours = [next(iter(run["test"].values())) for run in found]
    print(
        f"{name}: median {median(ours):.4f}, mean {mean(ours):.4f}; scikit-learn {median(theirs):.4f}, {mean(theirs):.4f};",
        f"at most {max(run['connections'] for run in found)} connections against {(inputs + HIDDEN[1]) * HIDDEN[0] + HIDDEN[1] * outputs},",
        f"in at most {max(run['seconds'] for run in found):.0f} s",
        flush=True,
    )


def optdigits() -> None:
    paths = [TABLES / "optdigits.tra", TABLES / "optdigits.tes"]
    train, test = (np.loadtxt(path, delimiter=",") for path in paths)
    models = (MLPClassifier(HIDDEN, "tanh", max_iter=2000, random_state=seed) for seed in range(5))
    theirs = [model.fit(train[:, :64] / 16, train[:, 64]).score(test[:, :64] / 16, test[:, 64]) for model in models]
    report("optdigits", [search(*paths, 65, seed) for seed in range(5)], theirs, 64, 10)


def on_splits(file: str, has_header: bool, inputs: slice, target: int, has_classes: bool) -> None:
    lines = (TABLES / file).read_text().splitlines()
    found, theirs = [], []
    for seed in range(10):
        parts = train_test_split(lines[has_header:], test_size=0.2, random_state=seed)
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, name) for name in ("train.csv", "test.csv")]
            for path, part in zip(paths, parts):
                path.write_text("\n".join(lines[:has_header] + part))
            found.append(search(*paths, target + 1, seed))
        train, test = (np.array([line.split(",") for line in part]) for part in parts)
        scaler = StandardScaler().fit(train[:, inputs].astype(float))
        known, unseen = (scaler.transform(part[:, inputs].astype(float)) for part in (train, test))
        if has_classes:
            model = MLPClassifier(HIDDEN, "tanh", max_iter=2000, random_state=seed).fit(known, train[:, target])
            theirs.append(model.score(unseen, test[:, target]))
        else:
            values, truth = (part[:, target].astype(float) for part in (train, test))
            model = MLPRegressor(hidden_layer_sizes=HIDDEN, activation="tanh", max_iter=2000, random_state=seed)
            guesses = model.fit(known, (values - values.mean()) / values.std()).predict(unseen) * values.std() + values.mean()
            theirs.append(float(np.sqrt(np.mean((guesses - truth) ** 2))))
    report(file, found, theirs, known.shape[1], 1)


def speed() -> None:
    """Ten passes over 8000 rows in batches of 200, in f32 on one core, seven times in turn."""
    for sizes in ([78, 256, 256, 10], [64, 64, 32, 10]):
        rows, labels = np.random.default_rng(1).normal(size=(8000, sizes[0])).astype(np.float32), np.arange(8000) % sizes[-1]
        rounds = []
        for _ in range(7):
            ours = float(subprocess.run([BUILD / "bench", "train", *map(str, sizes)], check=True, capture_output=True).stdout)
            model, started = MLPClassifier(sizes[1:3], "tanh", batch_size=200, max_iter=10), time.perf_counter()
            model.fit(rows, labels)
            rounds.append((ours, model.n_iter_ * len(rows) / (time.perf_counter() - started)))
        ours, theirs = (median(column) for column in zip(*rounds))
        print(f"{sizes}: {ours:.0f} samples/s, scikit-learn {theirs:.0f}, ratio {median(a / b for a, b in rounds):.2f}", flush=True)


PARTS = {
    "speed": speed,
    "optdigits": optdigits,
    "wdbc": lambda: on_splits("wdbc.data", False, slice(2, None), 1, True),
    "concrete": lambda: on_splits("concrete.csv", True, slice(0, 8), 8, False),
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        for part in sys.argv[3:] or PARTS:
            PARTS[part]()
