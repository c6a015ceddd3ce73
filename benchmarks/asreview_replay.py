"""Replays a review with ASReview's default model. `screening.py` runs this in ASReview's Python.

Reads [file, starting pairs, pace] as JSON, and prints each reading order.
"""

import json
import sys

import pandas as pd
from asreview import ActiveLearningCycle, Simulate
from asreview.models.models import get_ai_config

path, pairs, pace = json.load(sys.stdin)
papers, orders = pd.read_csv(path), []
cycle = ActiveLearningCycle.from_meta(get_ai_config()["value"])
cycle.n_query = lambda results: 1 + len(results) // pace
features = cycle.transform(papers)
for pair in pairs:
    labels = papers["label_included"]
    replay = Simulate(features, labels, cycle, skip_transform=True, print_progress=False)
    replay.label(pair)
    replay.review()
    read = replay._results["record_id"].astype(int).tolist()  # up to the last relevant paper
    orders.append(read + sorted(set(range(len(papers))) - set(read)))
print(json.dumps(orders))
