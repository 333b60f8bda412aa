"""Stands in for OpenGait's main.py: it reads what that reads, and its model is the mean frame."""

import argparse
import json
import pickle
from pathlib import Path

import numpy as np
import yaml
from evaluation import evaluator

parser = argparse.ArgumentParser()
for option in ("--cfgs", "--phase", "--local-rank"):
    parser.add_argument(option)
arguments = parser.parse_args()
cfgs = yaml.safe_load(Path(arguments.cfgs).read_bytes())
Path("seen.json").write_text(json.dumps(cfgs))
if arguments.phase == "test":
    data = cfgs["data_cfg"]
    labels = json.loads(Path(data["dataset_partition"]).read_bytes())["TEST_SET"]
    root = Path(data["dataset_root"])
    paths = [path for label in labels for path in sorted((root / label).glob("*/*/*"))]
    means = [pickle.loads(path.read_bytes()).mean(axis=0).reshape(-1, 1) for path in paths]
    results = {
        "embeddings": np.array(means, np.float32),
        "types": [path.parts[-3] for path in paths],
        "views": [path.parts[-2] for path in paths],
    }
    getattr(evaluator, cfgs["evaluator_cfg"]["eval_func"])(results, data["test_dataset_name"])
