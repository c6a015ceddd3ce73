"""Lists as other programs print them into one cell."""

import pytest

import pubsift
from pubsift.formats.cleaning.values import bracketed


@pytest.mark.parametrize(
    "cell",
    [
        '["RNAi", "a, b", null]',
        "['RNAi', 'a, b']",
        "['RNAi'\n 'a, b']",
        "('RNAi', 'a, b',)",
        "{'RNAi', 'a, b'}",
        '{RNAi,"a, b"}',
        'c("RNAi", "a, b")',
    ],
)
def test_a_printed_list_gives_its_items(cell):
    assert bracketed(cell) == ["RNAi", "a, b"]


@pytest.mark.parametrize("cell", ["[]", "{}", "()", "['']", "set()", "character(0)"])
def test_an_empty_list_has_no_items(cell):
    assert bracketed(cell) == []


@pytest.mark.parametrize("cell", ["RNAi", "(a) and (b)", "[a]; [b]", "{'a': 1}", '{"a": 1}'])
def test_other_text_is_no_list(cell):
    assert bracketed(cell) is None


def test_the_keywords_of_a_printed_array_stay_apart():
    (paper,) = pubsift.read({"title": "T", "keywords": "['yeast' 'kinase']", "authors": "[Anon]"})
    assert (paper.keywords, paper.authors) == (["yeast", "kinase"], ["[Anon]"])
