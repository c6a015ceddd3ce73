"""Replays reviews with ASReview's default model. `screening.py` runs this in ASReview's own Python.

Reads a JSON list of [file, label column, starting pair], and prints each reading order.
"""

import json
import sys

import pandas as pd
from asreview import ActiveLearningCycle, Simulate
from asreview.models.models import get_ai_config

orders = []
for path, column, pair in json.load(sys.stdin):
    papers = pd.read_csv(path)
    cycle = ActiveLearningCycle.from_meta(get_ai_config()["value"])
    replay = Simulate(papers, papers[column], cycle, print_progress=False)
    replay.label(pair)
    replay.review()
    read = replay._results["record_id"].astype(int).tolist()  # up to the last relevant paper
    orders.append(read + sorted(set(range(len(papers))) - set(read)))
print(json.dumps(orders))
