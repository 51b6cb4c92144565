import pytest
from hypothesis import given
from hypothesis import strategies as st

from advisor_core.figure_check import SentenceSplitter, split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Revenue was $416.2 billion. ", "It grew 6.4%."],
        ["Apple Inc. Is a U.S. Company, worth approx. 4 trillion vs. 3 for others."],
        ["It closed on Feb. 26, 2026. ", "7203.T did too!"],
        ["1. Revenue rose.\n", "2. Debt fell.\n\n", "- Cash: 5\n", "- Debt: 6"],
        ["| a | 1.5. B |\n", "| c | 2 |\n", "done"],
        ["株価は３．５％上昇した。", "「買い」です。」", "次は？"],
        ["주가는 1.5배입니다. ", "매출은 4조 156억 원입니다."],
        ["Vale 1.234,5 millones en EE. UU. Hoy. ", "¿Y mañana?"],
        ["Revenue was $416\nbillion."],
        ["**It is a HOLD.** ", "Really."],
        ["The P/E is 34. ", "The beta is 1."],
    ],
)
def test_text_is_cut_only_between_sentences(sentences):
    assert split_sentences("".join(sentences)) == sentences


def test_half_a_figure_is_held_until_the_rest_arrives():
    splitter = SentenceSplitter()
    assert splitter.feed("Revenue was $416.") == []
    assert splitter.feed("2 billion. ") == []
    assert splitter.feed("It") == ["Revenue was $416.2 billion. "]
    assert splitter.flush() == ["It"]
    assert splitter.flush() == []


@given(st.lists(st.text('aA1 .。|\n"%-', max_size=8), max_size=20))
def test_chunks_make_no_difference_and_nothing_is_lost(chunks):
    splitter = SentenceSplitter()
    pieces = [piece for chunk in chunks for piece in splitter.feed(chunk)] + splitter.flush()
    assert pieces == split_sentences("".join(chunks))
    assert "".join(pieces) == "".join(chunks)


@pytest.mark.parametrize(
    "pieces",
    [
        ["Sales fell. [2] ", "Costs rose."],
        ["Sales fell.[2][3, 4] ", "Costs rose. [1]."],
        ["Sales fell. ", "[general] Costs matter."],
        ["Sales fell.\n", "[1] Costs rose. [2"],
    ],
)
def test_a_source_after_the_full_stop_belongs_to_the_sentence_before(pieces):
    splitter = SentenceSplitter()
    assert [piece for each in "".join(pieces) for piece in splitter.feed(each)] + splitter.flush() == pieces
