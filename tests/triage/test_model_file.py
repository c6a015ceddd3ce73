import json
from pathlib import Path

import numpy as np
import pytest
from helpers import invented
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import pubsift
from pubsift import PubsiftError

# These files stand for models in users' hands. Add to them, and never make them again.
FIXTURES = Path(__file__).parents[1] / "fixtures"
EXPECTED = json.loads((FIXTURES / "expected.json").read_text(encoding="utf-8"))
WITH_TOPICS = json.loads((FIXTURES / "expected-topics.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", EXPECTED["models"])
def test_a_stored_model_keeps_its_scores_and_its_cut_off(name):
    model, expected = pubsift.load(FIXTURES / name), EXPECTED["models"][name]
    np.testing.assert_allclose(model.score(EXPECTED["papers"]), expected["scores"], atol=1e-5)
    assert model.threshold(0.9) == pytest.approx(expected["threshold"], abs=1e-5)


@pytest.mark.parametrize("name", WITH_TOPICS["models"])
def test_a_stored_model_keeps_each_topics_scores_and_cut_off(name):
    model, topics = pubsift.load(FIXTURES / name), WITH_TOPICS["models"][name]
    assert list(model.topics) == list(topics)
    for scores, (topic, expected) in zip(
        model.score(WITH_TOPICS["papers"]).T, topics.items(), strict=True
    ):
        np.testing.assert_allclose(scores, expected["scores"], atol=1e-5)
        assert model.threshold(0.8, topic=topic) == pytest.approx(expected["threshold"], abs=1e-5)


def test_saving_and_loading_changes_nothing(model, model_file):
    loaded, papers = pubsift.load(model_file), invented(10, 10, seed=1)
    assert loaded.rank(papers) == model.rank(papers)
    assert loaded.summary == model.summary


def test_the_same_input_and_seed_give_the_same_bytes(tmp_path, tiny_vectors):
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        pubsift.train(invented(20, 20), vectors=tiny_vectors, seed=seed).save(tmp_path / name)
    first, again, other = ((tmp_path / name).read_bytes() for name in "abc")
    assert first == again != other


def test_a_changed_byte_or_a_cut_anywhere_is_noticed(model_file, tmp_path):
    whole, path = model_file.read_bytes(), tmp_path / "bad.model"
    for place in range(0, len(whole), len(whole) // 150):
        changed = whole[:place] + bytes([whole[place] ^ 0x41]) + whole[place + 1 :]
        for content in (changed, whole[:place]):
            path.write_bytes(content)
            with pytest.raises(PubsiftError, match=r"bad\.model.*(damaged|newer)"):
                pubsift.load(path)


@pytest.mark.parametrize(
    "change", [{"format_version": 99}, {"text": 99}, {"members": [{"name": "future"}]}]
)
def test_a_model_from_a_newer_version_asks_for_an_upgrade(model_file, tmp_path, change):
    with safe_open(model_file, "numpy") as file:
        header = json.loads(file.metadata()["pubsift"]) | change
    save_file(load_file(model_file), tmp_path / "new.model", {"pubsift": json.dumps(header)})
    with pytest.raises(PubsiftError, match=r"newer version.*Upgrade"):
        pubsift.load(tmp_path / "new.model")


def test_another_programs_safetensors_file_is_no_model(tmp_path):
    save_file({"weights": np.zeros(3)}, tmp_path / "other.model")
    with pytest.raises(PubsiftError, match="not a pubsift model"):
        pubsift.load(tmp_path / "other.model")
