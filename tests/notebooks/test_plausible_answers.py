"""Answers that look right on small inputs, and the verdict that each must get."""

import math
from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest
import regex

from minibpe.course.attempts import attempt_large
from minibpe.course.exercise import LARGE_STEPS, FunctionExercise
from minibpe.course.registry import References, all_exercises, find

my = References()
FUNCTIONS = {name: e for name, e in all_exercises().items() if isinstance(e, FunctionExercise)}


def each(answers):
    return pytest.mark.parametrize(
        ("name", "answer"), answers, ids=[f"{name}-{n}" for n, (name, _) in enumerate(answers)]
    )


def every_cut(word):
    for marks in product([False, True], repeat=len(word) - 1):
        cuts = [0, *(at for at, mark in enumerate(marks, 1) if mark), len(word)]
        yield tuple(word[start:end] for start, end in pairwise(cuts))


def merge_best(pieces, rank_of, start):
    pieces = list(pieces)
    while True:
        best, where = start, None
        for at, (a, b) in enumerate(pairwise(pieces)):
            if rank_of(a + b) < best:
                best, where = rank_of(a + b), at
        if where is None:
            return pieces
        pieces[where] += pieces.pop(where + 1)


def by_rank(start):
    return lambda data, ranks: tuple(
        merge_best(my.byte_pieces(data), lambda piece: ranks.get(piece, math.inf), start(ranks))
    )


def by_score(start):
    return lambda text, scores: merge_best(text, lambda p: -scores.get(p, -math.inf), -start)


def encoder(merge):
    return lambda text, pattern, ranks: [
        ranks[piece] for c in regex.findall(pattern, text) for piece in merge(c.encode(), ranks)
    ]


def total(corpus, piece):
    return sum(word.count(piece) * count for word, count in corpus.items())


def pairs_in(words):
    return [pair for word in words for pair in pairwise(word)]


def looks(length):
    return length and length + looks(length - 1)


def patches(data, entropies, threshold):
    end = next((at for at in range(1, len(data)) if entropies[at] > threshold), len(data))
    return [data[:end], *patches(data[end:], entropies[end:], threshold)] if data else []


def softmax_summed_each_time(logits):
    largest = max(logits)
    weights = [math.exp(logit - largest) for logit in logits]
    return [weight / sum(weights) for weight in weights]


def healed_summed_each_time(probabilities, removed):
    kept = {piece: p for piece, p in probabilities.items() if piece.startswith(removed)}
    return {piece: p / sum(kept.values()) for piece, p in kept.items()}


@each(
    [
        ("build_vocabulary", lambda words, n: set(sorted(set(words), key=words.count)[-n:])),
        ("unknown_rate", lambda ws, known: sum(map(ws.count, set(ws) - known)) / len(ws)),
        (
            "count_pairs",
            lambda corpus: {
                pair: sum([*pairwise(word)].count(pair) * n for word, n in corpus.items())
                for pair in pairs_in(corpus)
            },
        ),
        ("merge_by_rank", by_rank(lambda ranks: max(ranks.values()) + 1)),
        ("encode_text", encoder(by_rank(lambda ranks: max(ranks.values()) + 1))),
        (
            "pair_scores",
            lambda c: {
                (a, b): my.count_pairs(c)[a, b] / total(c, a) / total(c, b) for a, b in pairs_in(c)
            },
        ),
        ("longest_match", lambda w, known: my.longest_match(w, {p for p in known if len(p) < 99})),
        ("all_paths", lambda word, model: [c for c in every_cut(word) if set(c) <= set(model)]),
        ("merge_by_score", lambda t, s: my.merge_by_score(t, {p: s[p] for p in s if p in t})),
        ("rare_share", lambda ids, size, n: sum(ids.count(i) < n for i in range(size)) / size),
        ("attention_pairs", lambda n: sum(1 for i in range(n) for _ in range(i + 1))),
        ("attention_pairs", looks),
        ("to_probabilities", softmax_summed_each_time),
        ("to_probabilities", lambda logits: my.to_probabilities([x - max(logits) for x in logits])),
        ("healed_probabilities", healed_summed_each_time),
        ("cut_patches", patches),
        (
            "index_pairs",
            lambda ws: {p: {n for n, w in enumerate(ws) if p in pairwise(w)} for p in pairs_in(ws)},
        ),
        ("hit_rate", lambda cs: sum(c in cs[:at] for at, c in enumerate(cs)) / len(cs)),
    ]
)
def test_a_right_answer_that_would_hang_a_later_cell_keeps_its_mark_and_is_told(name, answer):
    verdict = find(name).judge(answer)
    assert verdict.outcome == "passed" and "keep the reference" in verdict.diagnosis


@each(
    [
        ("build_vocabulary", lambda ws, n: set(sorted(c := Counter(ws), key=c.get)[-n:])),
        ("merge_by_rank", by_rank(len)),
        ("merge_by_rank", by_rank(lambda ranks: 999_999)),
        ("encode_text", encoder(by_rank(len))),
        ("merge_by_score", by_score(-math.inf)),
        (
            "pair_scores",
            lambda c: {
                (a, b): n / total(c, a) / total(c, b) for (a, b), n in my.count_pairs(c).items()
            },
        ),
        ("rare_share", lambda ids, size, n: np.mean(np.bincount(ids, minlength=size) < n)),
        ("attention_pairs", lambda n: sum(i + 1 for i in range(n))),
        ("to_probabilities", lambda logits: np.exp(logits - np.logaddexp.reduce(logits))),
        ("bert_words", lambda text: my.bert_words(text.replace("+", " + "))),
    ]
)
def test_another_right_answer_passes_with_no_remark(name, answer):
    verdict = find(name).judge(answer)
    assert (verdict.outcome, verdict.diagnosis) == ("passed", "")


@pytest.mark.parametrize(
    "name", [n for n, e in FUNCTIONS.items() if e.large is not tuple and not e.must_be_quick]
)
def test_an_answer_may_take_three_times_the_steps_of_the_solution(name):
    exercise = find(name)
    for arguments in exercise.large():
        assert not attempt_large(exercise.reference, arguments, LARGE_STEPS // 3).endless


@each(
    [
        ("merge_by_rank", by_rank(lambda ranks: 99_999)),
        ("encode_text", encoder(by_rank(lambda ranks: 99_999))),
        ("merge_by_score", by_score(-999)),
    ]
)
def test_a_search_that_starts_from_too_small_a_number_is_told_so(name, answer):
    verdict = find(name).judge(answer)
    assert verdict.outcome == "wrong" and 'inf")' in verdict.diagnosis


def up_to_three_letters(model):
    return {piece: p for piece, p in model.items() if len(piece) <= 3}


@each(
    [
        ("merge_pair", lambda w, p: my.merge_pair(tuple(",".join(w).split(",")), p)),
        ("merge_by_rank", lambda d, r: tuple(p.decode().encode() for p in my.merge_by_rank(d, r))),
        ("longest_match", lambda w, known: my.longest_match(w[:16], known)),
        ("bert_words", lambda text: my.bert_words(text.replace("’", "a"))),
        ("all_paths", lambda word, model: my.all_paths(word, up_to_three_letters(model))),
        ("best_path", lambda word, model: my.best_path(word, up_to_three_letters(model))),
        ("mean_row", lambda table, ids: my.mean_row(table, ids)[:2]),
        ("untrained_distances", lambda table, ids: my.untrained_distances(table, ids[:2])),
        ("heal_prompt", lambda ps, known: (ps[:-1], [p for p in known if regex.match(ps[-1], p)])),
        (
            "token_mask",
            lambda w, choices, known: [
                p for p in known if any(regex.match(w + p, c) for c in choices)
            ],
        ),
        ("healed_probabilities", lambda ps, removed: my.healed_probabilities(ps, removed[:1])),
        ("cut_patches", lambda *given: [p.decode().encode() for p in my.cut_patches(*given)]),
        ("count_changes", lambda old, new, n: my.count_changes(tuple("".join(old)), new, n)),
        (
            "smallest_good_size",
            lambda tokens, t: min(
                s for s in tokens if tokens[s] <= min(99_999, *tokens.values()) * (1 + t)
            ),
        ),
    ]
)
def test_an_answer_that_would_go_wrong_on_real_text_does_not_pass(name, answer):
    assert find(name).judge(answer).outcome == "wrong"


def never_moves_on(word, _):
    end = 1
    while end <= len(word):
        pass


@pytest.mark.parametrize("name", ["best_path", "word_probability", "longest_match"])
def test_an_endless_loop_is_not_blamed_on_something_else(name):
    assert find(name).judge(never_moves_on).diagnosis.startswith("Check that every pass through")


@each(
    [
        (
            "best_path",
            lambda w, model: max(
                my.all_paths(w, model), key=lambda p: my.path_probability(p, model)
            ),
        ),
        (
            "word_probability",
            lambda w, model: sum(math.prod(model.get(p, 0) for p in c) for c in every_cut(w)),
        ),
    ]
)
def test_listing_the_paths_fails_where_the_exercise_is_to_avoid_it(name, answer):
    verdict = find(name).judge(answer)
    assert verdict.outcome == "wrong" and "too many paths" in verdict.diagnosis


@pytest.mark.parametrize(
    ("name", "answer", "diagnosis"),
    [
        ("encode_text", lambda text, pattern: [], ""),
        ("encode_text", lambda text, pattern, ranks: my.merge_by_rank(ranks, b"a"), ""),
        ("encode_text", lambda text, pattern, ranks: my.merge_by_rank(text, ranks), "A chunk is a"),
        ("apply_merges", lambda word, merges: tuple(word), "Nothing merg"),
        ("newest_pieces", ["new", "", "est"], "A piece is n"),
        ("predicted_chunks", ["We", "'ll", " pay", " 1250", "!", ""], "A chunk is n"),
    ],
)
def test_a_diagnosis_fits_the_answer(name, answer, diagnosis):
    verdict = find(name).judge(answer)
    assert (verdict.outcome, verdict.diagnosis[:12]) == ("wrong", diagnosis)
