import pytest

from pubsift import Project, Record


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with Project(tmp_path_factory.mktemp("search") / "r.pubsift") as project:
        project.add(
            [
                Record(pmid="123", title="Café NEAR a β-blocker trial of celecoxib"),
                Record(
                    pmid="1234", title="Trial, near a blocker", abstract="Rofecoxib in 123 rats."
                ),
                Record(id="a", title="Celecoxib or rofecoxib", doi="10.1016/s0140-6736(05)17864-7"),
                Record(id="b", title="Zebrafish"),
            ]
        )
        project.review.session().settle_duplicate(3, 4, True)
        project.judge(2, "skip", note="Ask about the dose.", tags=["later", "??"])
        project.judge(1, "skip", reviewer="Another", note="secret")
        yield project


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("cafe BLOCK", [1]),
        ('"a blocker"', [2]),
        ("“a blocker”", [2]),
        ("celecoxib OR rofecoxib", [1, 2, 3]),
        ("celecoxib or rofecoxib", [3]),
        ("celecoxib AND rofecoxib", [3]),
        ("celecoxib NOT rofecoxib", [1]),
        ("NOT trial", [3]),
        ("celecoxib OR rofecoxib NOT rats", [1, 3]),
        ("trial (zebrafish OR rats)", [2]),
        ("PMID 123", [1]),
        ("pmid:123 OR 1234[pmid]", [1, 2]),
        ("10.1016/S0140-6736(05)17864-7", [3]),
        ("zebrafish celecoxib", [3]),
        ('"about the dose"', [2]),
        ("dose rats late", [2]),
        ('"the about"', []),
        ("??", [2]),
        ("secret", []),
        ("NEAR( trial", [1, 2]),
        ("OR trial) NOT", [1, 2]),
        ("'; DROP TABLE records; --", []),
        ('" * \0', []),
        ("(" * 5000, []),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_search_finds_what_was_meant(project, text, found):
    assert [paper.number for paper in project.search(text)] == found
