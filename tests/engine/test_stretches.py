import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from elcrf_allennlp.engine.runtime import threads as runtime
from elcrf_allennlp.engine.runtime.threads import on_every_core
from elcrf_allennlp.engine.text.stretches import Lengths, stretches
from elcrf_allennlp.engine.text.tokens import find_tokens


def test_a_text_is_cut_between_sentences_and_not_within_a_name():
    sentences = [
        "We met Dr. J. R. Okada in St. Louis today.",
        "(She had come from New\nYork by train!)",
        "他住在上海很久了。",
        "and then we all went home again.",
    ]
    words = find_tokens("any_script", " ".join(sentences)).words
    found = ["".join(words[part]) for part in stretches(words, Lengths(9, 20))]
    assert found == ["".join(one.split()) for one in sentences]


@given(st.lists(st.sampled_from(["word", "A", ".", "?", ")"]), max_size=80), st.integers(1, 12))
def test_every_word_is_read_in_no_more_than_the_longest_length(words, usual):
    parts = [range(len(words))[part] for part in stretches(words, Lengths(usual, 12))]
    assert {t for part in parts for t in part} == set(range(len(words)))
    assert max(map(len, parts)) <= 12 and (len(parts) == 1 or len(words) > 12)


@pytest.mark.parametrize("threads", [1, 3])
def test_all_callers_share_as_many_threads_as_are_allowed(monkeypatch, threads):
    monkeypatch.setenv("OMP_NUM_THREADS", str(threads))
    first_calls = threading.Barrier(3, timeout=60)

    def new_pool(size):
        """No caller has its pool before all three have asked for one."""
        first_calls.wait()
        return ThreadPoolExecutor(size)

    monkeypatch.setattr(runtime, "_pools", {})
    monkeypatch.setattr(runtime, "ThreadPoolExecutor", new_pool)
    meeting, used = threading.Barrier(threads, timeout=60), set()

    def work(number):
        used.add(threading.get_ident())
        meeting.wait()
        return -number

    callers = [threading.Thread(target=on_every_core, args=(work, range(6))) for _ in range(2)]
    for caller in callers:
        caller.start()
    assert on_every_core(work, range(6)) == [0, -1, -2, -3, -4, -5]
    for caller in callers:
        caller.join()
    assert len(used) == threads
