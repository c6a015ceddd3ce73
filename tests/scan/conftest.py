import pytest
from helpers import bulk_file, invented, json_lines, md5_file, unlabelled

import pubsift


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "pubmed").mkdir()
    return tmp_path / "pubmed"


@pytest.fixture
def put(folder):
    """Writes one of PubMed's files, with its checksum."""

    def write(number, papers=(), deleted=(), within="."):
        path, content = folder / within / f"pubmed26n{number:04}.xml.gz", bulk_file(papers, deleted)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
        path.with_name(f"{path.name}.md5").write_bytes(md5_file(path.name, content))
        return path

    return write


@pytest.fixture
def papers(put):
    """Three files of 100 papers each."""
    parts = [unlabelled(invented(30, 70, seed=seed, noise=0.2)) for seed in (1, 2, 3)]
    for number, part in enumerate(parts, start=1):
        put(number, part)
    return [paper for part in parts for paper in part]


@pytest.fixture
def scan(model, folder, tmp_path):
    """Scans the folder, and gives the result with the rows that it wrote."""

    def go(model=model, name="out.jsonl", **options):
        result = pubsift.scan_files(model, folder, tmp_path / name, **options)
        return result, json_lines(tmp_path / name)

    return go


@pytest.fixture(scope="session")
def network(tiny_vectors):
    settings = {"hidden": 8, "epochs": 6, "learning_rate": 0.02}
    papers = invented(400, 500, noise=0.02)
    return pubsift.train(papers, model="hrnn", vectors=tiny_vectors, settings=settings, networks=1)
