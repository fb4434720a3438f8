"""The lattice algorithms, against listing every path."""

import math
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from minibpe import Unigram
from minibpe.algorithms import unigram
from minibpe.data import moby_dick

words = st.text("ab", min_size=1, max_size=8)
score = st.floats(-9, -0.1)
models = st.builds(
    lambda longer, a, b: longer | {"a": a, "b": b},
    st.dictionaries(st.text("ab", min_size=2, max_size=4), score),
    score,
    score,
)


def all_paths(word, scores):
    if not word:
        return {(): 0.0}
    return {
        (word[:end], *rest): scores[word[:end]] + total
        for end in range(1, len(word) + 1)
        if word[:end] in scores
        for rest, total in all_paths(word[end:], scores).items()
    }


@given(words, models)
def test_viterbi_and_nbest_find_the_best_paths(word, scores):
    paths = all_paths(word, scores)
    lattice = unigram.build_lattice(word, scores)
    best = unigram.nbest(word, lattice, 5)
    assert [total for _, total in best] == pytest.approx(sorted(paths.values(), reverse=True)[:5])
    assert [paths[path] for path, _ in best] == pytest.approx([total for _, total in best])
    assert len(dict(best)) == len(best)
    assert unigram.viterbi(word, lattice) == best[0]


@given(words, models)
def test_expected_counts_weigh_every_path(word, scores):
    paths = {path: math.exp(total) for path, total in all_paths(word, scores).items()}
    expected = {
        piece: 3 * sum(p * path.count(piece) for path, p in paths.items()) / sum(paths.values())
        for piece in scores
    }
    assert unigram.expected_counts({word: 3}, scores) == pytest.approx(expected)


def test_em_raises_the_likelihood():
    corpus = Counter({word: 50 * n for word, n in Counter(moby_dick()[:1500].split()).items()})
    counts = unigram.seed_counts(corpus, limit=150)
    likelihoods = []
    for _ in range(5):
        scores = unigram.to_scores(counts)
        likelihoods.append(
            sum(
                n * unigram.forward(unigram.build_lattice(w, scores))[-1] for w, n in corpus.items()
            )
        )
        counts = unigram.expected_counts(corpus, scores)
    assert all(earlier < later for earlier, later in pairwise(likelihoods))


@pytest.fixture(scope="module")
def tokenizer():
    return Unigram.train(moby_dick()[:50_000], vocab_size=700)


@pytest.mark.parametrize("temperature", [1, 4])
def test_samples_follow_the_tempered_probabilities(tokenizer, temperature):
    weights = {tuple(pieces): p ** (1 / temperature) for pieces, p in tokenizer.nbest("seas", 99)}
    drawn = Counter(
        tuple(map(tokenizer.piece, tokenizer.sample("seas", seed=seed, temperature=temperature)))
        for seed in range(3000)
    )
    for pieces, weight in weights.items():
        assert drawn[pieces] / 3000 == pytest.approx(weight / sum(weights.values()), abs=0.03)


def test_nbest_spans_words_and_starts_with_the_encoding(tokenizer):
    text = "the whale, é"
    best = tokenizer.nbest(text, 6)
    assert best[0].pieces == tokenizer.tokenize(text).pieces
    assert len({tuple(pieces) for pieces, _ in best}) == 6
    assert all(tokenizer.decode(tokenizer.vocab[p] for p in pieces) == text for pieces, _ in best)


def test_probabilities_sum_to_one(tokenizer):
    assert sum(map(math.exp, tokenizer.scores.values())) == pytest.approx(1, abs=1e-4)


def test_temperature_zero_is_the_best_path(tokenizer):
    assert tokenizer.sample("whalebone", temperature=0) == tokenizer.encode("whalebone")
