"""Prints the outputs of model.onnx for rows.csv."""

import csv
import json

import numpy as np
import onnxruntime

session = onnxruntime.InferenceSession("model.onnx")
columns: dict[str, list[str]] = {key: json.loads(names) for key, names in session.get_modelmeta().custom_metadata_map.items()}
with open("rows.csv") as file:
    rows: list[dict[str, str]] = list(csv.DictReader(file))
inputs = {
    "numbers": np.array([[row[name] or "nan" for name in columns["numbers"]] for row in rows], dtype=np.float64),
    "categories": np.array([[row[name] for name in columns["categories"]] for row in rows]),
}
print(json.dumps([output.tolist() for output in session.run(None, inputs)]))
