import io
import json
import shutil
import zipfile

import pytest
from helpers import SHARED, assert_refused, json_lines, needs_shared, run

COUNTS = {
    "pm": {"train": (4082, 1729), "test": (1427, 704)},
    "act": {"train": (2280, 1140), "dev": (4000, 682), "test": (6000, 910)},
    "ias": {"train": (5495, 3536), "test": (677, 338)},
}


def labels(name, split):
    papers, relevant = COUNTS[name][split]
    return {10_000_000 + 1000 * papers + n: int(n < relevant) for n in range(papers)}


def counts(folder):
    rows = {path.stem: json_lines(path) for path in folder.iterdir()}
    return {name: (len(split), sum(row["label"] for row in split)) for name, split in rows.items()}


def test_act_is_read_from_an_archive_in_its_organisers_layout(tmp_path):
    names = {"train": "bc3_act_gold_standard.tsv", "dev": "bc3_act_gold_standard_development.tsv"}
    for split in COUNTS["act"]:
        (texts := tmp_path / "act" / split / "plaintext").mkdir(parents=True)
        gold = labels("act", split)
        lines = "".join(f"{pmid}\t{label}\n" for pmid, label in gold.items())
        (texts.parent / names.get(split, "label.txt")).write_text(lines)
        for pmid in gold:
            (texts / f"{pmid}.txt").write_text(f"Journal\n\nTitle {pmid}.\n\nA Name\n\nText.\n\n")
    archive = shutil.make_archive(tmp_path / "act", "gztar", tmp_path / "act")
    assert run("corpus", "act", "--from", archive, "-o", tmp_path / "out").returncode == 0
    assert counts(tmp_path / "out") == COUNTS["act"]
    row = json_lines(tmp_path / "out" / "test.jsonl")[0]
    assert (row["title"], row["abstract"]) == (f"Title {row['pmid']}.", "Text.")


def test_ias_is_downloaded_and_its_missing_texts_are_named(server, tmp_path):
    def entries(pmids):
        parts = "<TITLE>\nTwo\nlines.\n</TITLE>\n<ABSTRACT>\nAt <or=3 A.\n</ABSTRACT>\n</ENTRY>\n\n"
        return "".join(f"<ENTRY>\n<PMID>\n{pmid}\n</PMID>\n{parts}" for pmid in pmids)

    train, test = labels("ias", "train"), labels("ias", "test")
    files = {
        "TRAIN/bc2_ppi_ias_abstract_neg.txt": entries(p for p in train if not train[p]),
        "TRAIN/bc2_ppi_ias_pmid_pos.txt": "\n".join(str(p) for p in train if train[p]),
        "TEST/ias_test_abs.txt": entries(test),
        "TEST/ias_test_pmid2label.txt": "\n".join(f"{p}\t{'NP'[test[p]]}" for p in test),
    }
    folder = "/dqshuai/text_classification-of-biomedicine/c2aee2fba4/word2vec_ISA/IAS/"
    server.files = {folder + name: content for name, content in files.items()}
    assert "lacks the text of 3,536 papers" in run("corpus", "IAS", "-o", tmp_path).stderr
    assert counts(tmp_path) == COUNTS["ias"]
    row = json_lines(tmp_path / "test.jsonl")[0]
    assert (row["title"], row["abstract"]) == ("Two lines.", "At <or=3 A.")


def test_a_corpus_with_the_wrong_counts_is_refused_whole(server, tmp_path):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for split, name, lost in [("train", "Training", 0), ("test", "Test", 1)]:
            documents = [
                {"id": str(pmid), "infons": {"relevant": "yes" if label else "no"}, "passages": []}
                for pmid, label in list(labels("pm", split).items())[lost:]
            ]
            archive.writestr(f"PMtask_Triage_{name}Set.json", json.dumps({"documents": documents}))
    server.files = {"/ncbi-nlp/BC6PM/70331ed369/PMtask_json.zip": packed.getvalue()}
    assert_refused(run("corpus", "pm", "-o", tmp_path / "out"), "1,427", "1,426 with 703")
    assert not (tmp_path / "out").exists()


def test_a_wrong_name_or_a_corpus_with_no_address_is_a_wrong_call(tmp_path):
    assert_refused(run("corpus", "xyz", "-o", tmp_path), "pm, act, ias", status=2)
    assert_refused(run("corpus", "act", "-o", tmp_path), "--from", status=2)


@needs_shared
@pytest.mark.parametrize(
    ("name", "folder"), [("pm", "bc6pm"), ("act", "bc3act"), ("ias", "bc2ias")]
)
def test_the_real_corpora_have_their_published_counts(name, folder, tmp_path):
    assert (
        run("corpus", name, "--from", SHARED / "corpora" / folder, "-o", tmp_path).returncode == 0
    )
    assert counts(tmp_path) == COUNTS[name]
