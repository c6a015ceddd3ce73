import numpy as np
import pytest
from helpers import SHARED, needs_shared
from hypothesis import given, settings
from hypothesis import strategies as st

import pubsift
from pubsift.text.language import is_other_language
from pubsift.text.sentences import sentence_spans, split_sentences
from pubsift.text.tokens import token_spans, tokenize, words
from pubsift.text.vocabulary import Vocabulary

tricky_text = st.text(
    st.sampled_from(list("aAcpE1 ..,-+>()[]<αé\n?R7")) | st.characters(), max_size=80
)


@pytest.mark.parametrize(
    "sentences",
    [
        ["We grew E. coli overnight.", "It died."],
        ["Binding fell (Fig. 2).", "See Fig. 3 and Figs. S1-S4."],
        ["Smith et al. (2001) and Li et al. showed this.", "We agree."],
        ["This was shown by Li et al.", "However, we disagree."],
        ["Both p.Arg117His and c.76A>T were found.", "IL-2Rα needs Ca2+.", "Mg2+ does not."],
        ["It binds protein kinase C.", "Mutation of Ser-15 stops that."],
        ["Levels rose.", "p53 fell.", "mRNA was stable.", "β-catenin moved."],
        ["Some, e.g. BRCA1, differ (P < 0.05 vs. Control)."],
        ["It is known [Knaus, H. G., and T. Ito (1996) J. Neurosci. 16, 955].", "We went on."],
        ["A bracket (stays open.", "The next sentence stands alone."],
        ["Does it bind?", 'They said "yes."', "RESULTS: It does!"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


@pytest.mark.parametrize(
    "token",
    "p.Arg117His p.(Arg117His) p.W24* c.76A>T c.1521_1523delCTT IL-2Rα Ca2+ Ca(2+) NF-κB "
    "TNF-alpha 14-3-3 c-Myc Kv1.2 0.05 Ser-15 Arg117-->His Fig. al.".split(),
)
def test_a_biomedical_term_is_one_token(token):
    assert tokenize(f"Both ({token}) and {token}, too") == ["Both", token, "and", token, "too"]


def test_compounds_come_apart_and_markup_is_no_word():
    assert tokenize("Ca2+-dependent growth of <i>E. coli</i> in R117H/K45A-mutant cells.") == (
        "Ca2+ dependent growth of E. coli in R117H K45A mutant cells".split()
    )


def test_spellings_of_one_name_are_one_word():
    assert set(words("IL-2Rα IL2Ralpha IL-2RALPHA")) == {"il2ralpha"}
    assert set(words("Ca2+ Ca(2+) Ca²⁺")) == {"ca2+"}
    assert set(words("R117H Arg117His p.Arg117His c.76A>T ΔF508")) == {"<mutation>"}
    assert words("H2A E2F T47D") == ["h2a", "e2f", "t47d"]


@given(tricky_text)
def test_sentences_hold_all_the_text_once_and_in_order(text):
    assert "".join("".join(split_sentences(text)).split()) == "".join(text.split())


@given(tricky_text)
def test_the_places_of_tokens_match_the_tokens_that_models_see(text):
    for start, end in sentence_spans(text):
        assert [text[a:b] for a, b in token_spans(text, start, end)] == tokenize(text[start:end])


@pytest.mark.parametrize(
    ("text", "other"),
    [
        ("Die Bindung wurde durch eine Mutation in der Domäne aufgehoben.", True),
        ("La unión de las proteínas fue abolida por una mutación.", True),
        ("Nous avons étudié la liaison des protéines dans les cellules.", True),
        ("Мутация нарушает связывание белка BRCA1.", True),
        ("突变破坏了蛋白质之间的相互作用。", True),
        ("De novo variants die out in vivo, as La Rosa et al. found in the α and β chains.", False),
        ("Kinase binds mutant receptor.", False),
    ],
)
def test_other_languages_are_told_from_english(text, other):
    assert is_other_language(text) == other


def assert_encoded_as_by_the_tokenizer(papers):
    plain = [[words(s) for s in (title, *split_sentences(abstract))] for title, abstract in papers]
    entries = sorted({word for paper in plain for sentence in paper for word in sentence})
    known = [word for place, word in enumerate(entries) if place % 7]
    vocabulary = Vocabulary(known, np.zeros((0, 1), np.int8), np.zeros(0, np.float32))
    for document, paper in zip(vocabulary.encode(papers), plain, strict=True):
        found = [ids.tolist() for ids in document.by_sentence(document.ids)]
        assert found == [vocabulary.ids(sentence).tolist() for sentence in paper]


PIECES = (
    "E. C. coli mRNA the The al. Fig. vs e.g. Arg117 Arg(117) His --> > → R117H c.76A>T 0.05 12 "
    "1,427 -kappaB -del c.7 IL-2 Ca(2+) CD4+ "
    "<i> </i> p ( ) [ ] . , ; : % - - - / _ α é 。 \0 immunoprecipitation"
).split()
pieced_text = st.lists(st.sampled_from([*PIECES, *" " * 20, "\n", "\xa0"]), max_size=25).map(
    "".join
)


@settings(max_examples=400)
@given(st.lists(st.tuples(pieced_text | tricky_text, pieced_text | tricky_text), max_size=4))
def test_the_fast_encoding_is_that_of_the_tokenizer(papers):
    assert_encoded_as_by_the_tokenizer(papers)


@needs_shared
def test_real_abstracts_are_encoded_as_by_the_tokenizer():
    names = ["unlabelled/pubmed20n1015.xml.gz", "bc6pm/PMtask_Triage_TestSet.json.zip"]
    papers = pubsift.read([SHARED / "corpora" / name for name in names])
    assert_encoded_as_by_the_tokenizer([(paper.title, paper.abstract) for paper in papers])
