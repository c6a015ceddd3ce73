import json
from datetime import date
from pathlib import Path

import pytest
from helpers import run

import pubsift
from pubsift.api.card import card_of


def test_info_prints_a_models_topics_and_those_left_out(topic_model, tmp_path):
    topic_model.save(tmp_path / "m.model")
    card = json.loads(run("info", tmp_path / "m.model", "--json").stdout)
    assert (card["name"], card["description"]) == ("Kinds", "Sorts invented abstracts.")
    assert abs(date.fromisoformat(card["date"]) - date.today()).days <= 1
    assert card["topics"] == list(card["by_topic"]) == ["Binding", "language", "survey"]
    assert card["data"]["papers"] == 120 and card["by_topic"]["survey"]["data"]["relevant"] == 60
    assert card["by_topic"]["survey"]["promise"]["recall"] is None
    text = " ".join(str(card_of(topic_model)).split())
    assert f"'rare' has no model: {card['left_out']['rare']}" in text
    assert f"(AP) is {card['expected']['average_precision']:.3f}" in text
    assert "no recall promise: the labels were gathered in ranked order" in text


def test_a_card_has_the_promise_and_the_threshold_that_rank_uses(model):
    promise = card_of(model).to_dict()["promise"]
    assert (promise["basis"], promise["threshold"]) == ("held-out papers", model.threshold())
    assert promise["recall"] >= 0.95 and promise["text"] in model.rank([]).summary


def test_a_released_file_gets_a_card_though_it_holds_none():
    card = card_of(pubsift.load(Path(__file__).parents[1] / "fixtures/linear-1.model"))
    facts = json.loads(json.dumps(card.to_dict(), allow_nan=False))
    assert (facts["name"], facts["date"], facts["topics"]) == ("linear-1.model", None, [])
    low, high = facts["expected"]["interval"]
    assert low < facts["expected"]["average_precision"] < high
    assert "not recorded" in str(card) and f"({low:.3f} to {high:.3f};" in str(card)


@pytest.mark.parametrize(("name", "year"), [("ppi", "2010"), ("ppi-mutation", "2017")])
def test_a_ready_made_model_says_what_it_is_for_and_its_limits(name, year):
    card = card_of(pubsift.load(name)).to_dict()
    assert card["name"] == name and "BioCreative" in card["description"] and year in card["limits"]
