"""Full texts that are added to a project as papers."""

import articles
import pytest
from articles import HUMMING, TEA, WOOL
from bodies import with_bodies

import pubsift


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "texts").mkdir()
    (folder / "tea.xml").write_bytes(articles.as_jats(TEA.title, TEA.doi, TEA.pmid))
    (folder / "humming.pdf").write_bytes(articles.as_pdf(HUMMING.title))
    return folder


def test_a_folder_of_articles_is_one_source_with_its_files_attached(project, folder):
    project.add([TEA, WOOL])
    added = project.add(folder)
    assert (added.papers, added.full_texts, len(added.imports)) == (1, 2, 1)
    assert "Attached 2 full texts." in str(added)
    for document in project.full_texts.documents():
        assert project.full_texts.content(document) == (folder / document.name).read_bytes()
    assert [len(paper.body) for paper in pubsift.read(folder.parent / "r.pubsift")] == [3, 0, 3]


def test_adding_them_again_brings_back_no_file_that_was_removed(project, folder):
    project.add(folder)
    project.full_texts.remove(project.full_texts.documents()[0])
    assert project.add(folder).full_texts == 0
    assert (len(project), len(project.full_texts.documents())) == (2, 1)


def test_a_sheet_beside_them_gives_their_labels(project, folder, tmp_path):
    (tmp_path / "labels.csv").write_text("file,label\ntea.xml,1\nhumming.pdf,0\n")
    project.add([tmp_path / "labels.csv", folder])
    papers = pubsift.read(tmp_path / "r.pubsift")
    assert [(paper.label, len(paper.body)) for paper in papers] == [(1, 3), (0, 3)]


def test_a_body_from_memory_comes_back_from_the_project(project, tmp_path):
    papers = with_bodies(2, 1)
    project.add(papers)
    assert [one.body for one in pubsift.read(tmp_path / "r.pubsift")] == [p.body for p in papers]
