import subprocess
import sys
from pathlib import Path

import pytest
from helpers import SHARED, needs_shared
from safetensors.numpy import load_file

import pubsift

DATA = Path(pubsift.__file__).parent / "data"
CORPORA = SHARED / "corpora"


def test_all_shipped_weights_stay_under_50_mb():
    assert 0 < sum(path.stat().st_size for path in DATA.iterdir()) < 50_000_000


@pytest.mark.parametrize("name", ["ppi-mutation", "ppi"])
def test_a_ready_made_model_puts_interactions_above_other_subjects(name):
    papers = {
        paper.title.split()[0]: paper for paper in pubsift.load(name).rank(DATA / "demo.jsonl")
    }
    assert papers["Disease"].keep
    assert papers["Phosphorylation"].keep
    assert not papers["Evening"].keep
    assert not papers["Grazing"].keep


def test_a_saved_copy_of_a_ready_made_model_has_its_own_vectors(tmp_path):
    model = pubsift.load("ppi")
    model.save(tmp_path / "copy.model")
    assert "vocabulary/codes" in load_file(tmp_path / "copy.model")
    demo = DATA / "demo.jsonl"
    assert pubsift.load(tmp_path / "copy.model").rank(demo) == model.rank(demo)


@needs_shared
@pytest.mark.parametrize("name", ["ppi-mutation", "ppi"])
def test_a_ready_made_model_has_seen_no_test_paper(name):
    files = [*CORPORA.glob("*/test.jsonl.gz"), *CORPORA.glob("bc6pm/*TestSet.json.zip")]
    files += [*CORPORA.glob("screening/*"), CORPORA / "unlabelled/pubmed20n1015.xml.gz"]
    seen = pubsift.load(name).triage.has_seen
    assert len(files) == 12
    assert not any(map(seen, pubsift.read(files)))
    assert any(map(seen, pubsift.read(CORPORA / "bc3act/train.jsonl.gz")))


@needs_shared
def test_study_design_has_seen_no_test_paper():
    files = "topics/study_types_test.jsonl.gz", "unlabelled/pubmed20n1015.xml.gz"
    seen = pubsift.load("study-design").topic("rct").triage.has_seen
    assert not any(map(seen, pubsift.read(CORPORA / name for name in files)))
    assert any(map(seen, pubsift.read(CORPORA / "topics/study_types_train.jsonl.gz")))


def test_the_linear_model_and_the_command_line_never_load_pytorch(new_file):
    program = f"""
import sys, pubsift, pubsift.cli
assert "numpy" not in sys.modules
pubsift.train({str(new_file)!r}, effort="quick").save({str(new_file)!r} + ".model")
pubsift.load({str(new_file)!r} + ".model").rank({str(new_file)!r})
sys.exit("torch" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
