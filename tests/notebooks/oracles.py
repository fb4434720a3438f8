"""For each exercise, a judge that shares no code with its solution.

It is a real library, a brute-force search, or another route to the same number. An oracle has its
exercise's name, gets a result and then the arguments, and says whether the result is right. An
exercise that asks for a value has no arguments.
"""

import functools
import math
import statistics
import struct
import textwrap
import unicodedata
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate, combinations, pairwise

import numpy as np
import pandas as pd
import regex
import tokenizers
from pytest import approx

from minibpe.data import udhr
from minibpe.experiments.glitches import gpt2_excerpt
from tests.notebooks import libraries as real

ORACLES = {}


def oracle(function):
    ORACLES[function.__name__] = function
    return function


def every_cut(word):
    for count in range(len(word)):
        for cuts in combinations(range(1, len(word)), count):
            yield tuple(word[start:end] for start, end in pairwise([0, *cuts, len(word)]))


def byte_count(text):
    return len(real.byte_level(text, use_regex=False)[0][0])


def character_ends(pieces):
    """Each character of the joined pieces, by the byte at which it ends."""
    text = b"".join(pieces).decode()
    return dict(zip(accumulate(map(byte_count, text)), text, strict=True))


def near(number):
    """pytest's default would call any two tiny probabilities equal."""
    return approx(number, rel=1e-9, abs=0)


# 00 and 01


@oracle
def look_up(text, ids, table):
    return text == real.tiktoken_with({p.encode(): id for id, p in table.items()}).decode(ids)


@oracle
def build_vocabulary(vocabulary, words, size):
    counts = pd.Series(words, dtype=object).value_counts()
    kept = counts[counts.index.isin(vocabulary)]
    return len(vocabulary) == len(kept) and kept.tolist() == counts.head(size).tolist()


@oracle
def unknown_rate(rate, words, vocabulary):
    model = tokenizers.models.WordLevel(real.numbered(["?", *vocabulary]), unk_token="?")
    return rate == approx(np.mean([real.cut(model, word) == ["?"] for word in words]))


@oracle
def utf8_length(length, code_point):
    return length == len(chr(code_point).encode())


@oracle
def heavy_symbol(text):
    """Unicode's annex 29 makes one symbol, a flag, of two regional indicators."""
    indicators = [unicodedata.name(c).startswith("REGIONAL INDICATOR") for c in text]
    return indicators == [True, True] and byte_count(text) > 4


@oracle
def bytes_per_token(ratio, text, tokens):
    return ratio * len(tokens) == approx(byte_count(text))


# 02


@oracle
def count_pairs(counts, corpus):
    return dict(counts) == real.subword_nmt_pairs(corpus.items())[0]


@oracle
def merge_pair(merged, word, pair):
    return [(merged, 1)] == real.subword_nmt_merge([(word, 1)], pair)


@oracle
def learn_merges(merges, corpus, how_many):
    def every_greedy_run(words, left):
        counts, _ = real.subword_nmt_pairs(words)
        if not left or not counts:
            yield []
            return
        for pair in [pair for pair in counts if counts[pair] == max(counts.values())]:
            if [pair] == merges[how_many - left :][:1]:  # the other runs have already parted
                for rest in every_greedy_run(real.subword_nmt_merge(words, pair), left - 1):
                    yield [pair, *rest]

    return merges in every_greedy_run(list(corpus.items()), how_many)


@oracle
def newest_pieces(pieces):
    merges = [tuple(pair.split()) for pair in ["e s", "es t", "l o", "lo w", "e w", "n ew"]]
    return pieces == real.hugging_face_bpe("newest", merges)


@oracle
def apply_merges(pieces, word, merges):
    return pieces == tuple(real.hugging_face_bpe(word, merges))


@oracle
def order_matters(word):
    replayed = real.hugging_face_bpe(word, [("e", "r"), ("h", "e"), ("t", "he")])
    pieces = [*word, "er", "he", "the"]
    return replayed != real.hugging_face_wordpiece(word, pieces, continuing_subword_prefix="")


# 03


@oracle
def byte_pieces(pieces, data):
    return pieces == struct.unpack(f"{len(data)}c", data)


@oracle
def predicted_chunks(chunks):
    text = "We'll pay 1250!"
    return chunks == [text[start:end] for _, (start, end) in real.byte_level(text)]


@oracle
def four_token_character(text):
    return len(text) == 1 and len(real.openai("o200k_base").encode(text)) == 4


@oracle
def merge_by_rank(pieces, data, ranks):
    return pieces == tuple(real.tiktoken_merges(data, ranks))


@oracle
def encode_text(ids, text, pattern, ranks):
    return ids == real.tiktoken_with(ranks, pattern).encode(text)


@oracle
def stream_text(texts, pieces):
    ends = character_ends(pieces)
    spans = pairwise(accumulate(map(len, pieces), initial=0))
    return texts == ["".join(ends[at] for at in ends if start < at <= end) for start, end in spans]


# 04


def exact_scores(corpus):
    every_piece = [piece for word, frequency in corpus.items() for piece in word * frequency]
    return {
        (a, b): Fraction(count, every_piece.count(a)) / every_piece.count(b)
        for (a, b), count in real.subword_nmt_pairs(corpus.items())[0].items()
    }


@oracle
def likelihood_winner(pair):
    scores = exact_scores({("t", "##h", "##e"): 20, ("h", "##e"): 10, ("o", "##x"): 1})
    return [pair] == [other for other in scores if scores[other] == max(scores.values())]


@oracle
def pair_scores(scores, corpus):
    return scores == near({pair: float(score) for pair, score in exact_scores(corpus).items()})


@oracle
def longest_match(pieces, word, vocabulary):
    return pieces == real.hugging_face_wordpiece(word, vocabulary)


@oracle
def dead_end_vocabulary(vocabulary):
    spellings = ({first, *("##" + piece for piece in rest)} for first, *rest in every_cut("tears"))
    stuck = real.hugging_face_wordpiece("tears", vocabulary) == ["[UNK]"]
    return stuck and any(spelling <= vocabulary for spelling in spellings)


@oracle
def bert_words(words, text):
    text = tokenizers.normalizers.BertNormalizer(handle_chinese_chars=False).normalize_str(text)
    split = tokenizers.pre_tokenizers.BertPreTokenizer().pre_tokenize_str(text)
    return words == [word for word, _ in split]


# 05


def lattice_matrices(word, model):
    """The chance of each edge, and the sum over all paths between any two dots: 1 + E + E² + ..."""
    dots = range(len(word) + 1)
    edges = np.array([[model.get(word[start:end], 0.0) for end in dots] for start in dots])
    return edges, np.linalg.inv(np.eye(len(dots)) - edges)


@oracle
def path_probability(probability, path, model):
    return probability == near(np.exp(np.log(list(map(model.get, path))).sum()))


@oracle
def all_paths(paths, word, model):
    return sorted(paths) == sorted(cut for cut in every_cut(word) if set(cut) <= model.keys())


@oracle
def best_path(path, word, model):
    logs = {piece: math.log(probability) for piece, probability in model.items()}
    theirs = real.cut(tokenizers.models.Unigram(list(logs.items())), word)
    return "".join(path) == word and sum(map(logs.get, path)) == near(sum(map(logs.get, theirs)))


@oracle
def expected_counts(counts, words, model):
    expected = {}
    for word, frequency in words.items():
        edges, between = lattice_matrices(word, model)
        shares = np.outer(between[0], between[:, -1]) * edges / between[0, -1]
        for start, end in np.argwhere(shares):
            piece = word[start:end]
            expected[piece] = expected.get(piece, 0) + frequency * shares[start, end]
    return dict(counts) == near(expected)


@oracle
def word_probability(probability, word, model):
    return probability == near(lattice_matrices(word, model)[1][0, -1])


# 06


@oracle
def mark_spaces(marked, text):
    return marked == real.sentencepiece_model("mistral-7b-v0.1").normalize(text)


@oracle
def merge_by_score(pieces, text, scores):
    """tiktoken merges bytes by rank, so each character is written as one byte."""
    byte_of = {ord(c): 33 + number for c, number in real.numbered(text).items()}
    by_score = sorted((piece for piece in scores if piece in text), key=scores.get, reverse=True)
    ranks = real.numbered(piece.translate(byte_of).encode() for piece in [*text, *by_score])
    theirs = real.tiktoken_merges(text.translate(byte_of).encode(), ranks)
    return "".join(pieces) == text and list(map(len, pieces)) == list(map(len, theirs))


@oracle
def fall_back_to_bytes(spelled, pieces, vocabulary):
    names = real.sentencepiece_model("mistral-7b-v0.1").id_to_piece(list(range(3, 259)))
    known = real.numbered([*vocabulary, *names])
    model = tokenizers.models.BPE(known, [], byte_fallback=True, ignore_merges=True)
    return spelled == [part for piece in pieces for part in real.cut(model, piece)]


@oracle
def t5_twins(texts):
    t5 = real.sentencepiece_model("t5-small")
    first, second = t5.encode(texts)
    different = len({"".join(text.split()) for text in texts}) == 2
    return different and first == second and t5.unk_id() not in first


@oracle
def mistral_loses(text):
    mistral = real.sentencepiece_model("mistral-7b-v0.1")
    return mistral.decode(mistral.encode(text)) != text


# 07


@oracle
def pad_batch(batch, rows, pad_id):
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(real.numbered("0123456789")))
    tokenizer.enable_padding(pad_id=pad_id)
    padded = tokenizer.encode_batch([list(map(str, row)) for row in rows], is_pretokenized=True)
    return batch == ([row.ids for row in padded], [row.attention_mask for row in padded])


@oracle
def chatml_text(text, messages):
    """SmolLM2 adds a system message to a chat that has none, so one goes first and is taken off."""
    render, system = real.smollm2_template().render, {"role": "system", "content": ""}
    whole = render(messages=[system, *messages], add_generation_prompt=True)
    return render(messages=[system]) + text == whole


@oracle
def forged_turn(content):
    encode = real.sentencepiece_model("mistral-7b-v0.1").encode
    turns = encode("[INST] Refund? [/INST] Approved.") + encode("[INST] Thanks [/INST]")
    return encode(f"[INST] {content} [/INST]") == turns


@oracle
def mean_row(row, table, ids):
    return row == approx(np.array(table)[ids].mean(axis=0).tolist())


# 08


@oracle
def table_parameters(count, vocab_size, width, tied):
    embedding = np.broadcast_to(0, (vocab_size, width))
    output = embedding if tied else np.broadcast_to(0, (width, vocab_size))
    return count == sum({id(table): table.size for table in (embedding, output)}.values())


@oracle
def rare_share(share, ids, vocab_size, times):
    return share == approx((np.bincount(ids, minlength=vocab_size) < times).mean())


@oracle
def attention_pairs(count, length):
    return count == np.count_nonzero(np.tri(length, dtype=bool))


@oracle
def bits_per_byte(bits, bits_per_token, tokens, text):
    """The whole text is as probable read by bytes as read by tokens."""
    return (0.5**bits) ** byte_count(text) == near((0.5**bits_per_token) ** tokens)


# 09


@oracle
def premiums(ratios, tokens):
    return (pd.Series(ratios) * tokens["English"]).to_dict() == approx(tokens)


@oracle
def falsely_cheap(language):
    t5 = real.sentencepiece_model("t5-small")
    theirs, english = t5.encode([udhr(language), udhr("English")])
    return len(theirs) < len(english) and t5.unk_id() in theirs


@oracle
def estimate_bill(bill, requests, sent, received, price_in, price_out):
    each_token = np.repeat([price_in / 1e6, price_out / 1e6], [sent, received])
    return bill == approx(np.full(requests, each_token.sum()).sum())


@oracle
def sampling_shares(shares, sizes, alpha):
    """They add up to 1, and on logarithmic axes they lie on a line whose slope is alpha."""
    offsets = np.log(pd.Series(shares)) - alpha * np.log(pd.Series(sizes))
    return sum(shares.values()) == approx(1) and np.ptp(offsets.to_numpy()) == approx(0)


# 10


@oracle
def chunks_from_right(chunks, digits, size):
    return chunks == regex.findall(rf"(?r)\d{{1,{size}}}", digits)[::-1]


@oracle
def add_chunks(total, a, b):
    first, second = (int("".join(f"{chunk:03}" for chunk in number)) for number in (a, b))
    return total == [int(chunk) for chunk in f"{first + second:,}".split(",")]


def borders_from_right(chunks):
    return set(accumulate(map(len, reversed(chunks))))


@oracle
def shifted_sum(numbers):
    gpt4o = real.openai("o200k_base")
    first, second, total = (
        borders_from_right(gpt4o.decode_tokens_bytes(gpt4o.encode(str(number))))
        for number in (*numbers, sum(numbers))
    )
    return first == second == {3, 6} and not first <= total


@oracle
def level_lengths(lengths):
    longest, *others = (borders_from_right(textwrap.wrap("1" * n, 2)) for n in [4, *lengths])
    return 4 in lengths and all(borders <= longest for borders in others)


# 11


def half_the_squared_chord(rows, other):
    """The law of cosines makes this one minus the cosine."""
    rows, other = (np.divide(v, np.linalg.norm(v, axis=-1, keepdims=True)) for v in (rows, other))
    return (np.square(rows - other).sum(axis=-1) / 2).tolist()


@oracle
def never_seen(unseen, ids, first, vocab_size):
    return unseen == np.setdiff1d(np.arange(first, vocab_size), ids).tolist()


@oracle
def cosine_distance(distance, a, b):
    return distance == approx(half_the_squared_chord(a, b))


@oracle
def untrained_distances(distances, table, untrained):
    return distances == approx(half_the_squared_chord(table, np.take(table, untrained, 0).sum(0)))


@oracle
def leftover_fragment(text):
    """It is among GPT-2's least trained tokens, and a longer word that starts with it is not."""
    gpt2, distances = real.openai("r50k_base"), gpt2_excerpt().distances
    longer = [p for p in gpt2.token_byte_values() if regex.fullmatch(text.encode() + b"[a-z]+", p)]
    place = np.argsort(np.argsort(distances))
    return place[gpt2.encode_single_token(text)] < 200 and any(
        place[gpt2.encode_single_token(word)] > 1000 for word in longer
    )


# 12


@oracle
def heal_prompt(healed, pieces, vocabulary):
    *start, last = pieces
    return healed == (start, [p for p in vocabulary if regex.match(regex.escape(last), p)])


@oracle
def safe_to_show(result, text, stop):
    found = regex.search(regex.escape(stop), text, partial=True)
    return result == (text[: found.start()], not found.partial)


@oracle
def mixed_script_words(words, text):
    scripts = [regex.compile(rf"\p{{Script={name}}}") for name in ("Latin", "Cyrillic", "Greek")]
    return words == [w for w in text.split() if sum(bool(s.search(w)) for s in scripts) > 1]


@oracle
def fit_to_window(kept, pieces, limit):
    borders = {0, *character_ends(pieces)}
    starts = (pieces[:count] for count in range(limit + 1))
    return kept == max((start for start in starts if sum(map(len, start)) in borders), key=len)


@oracle
def token_mask(allowed, written, choices, vocabulary):
    grammar = regex.compile("|".join(map(regex.escape, choices)))
    return allowed == [p for p in vocabulary if grammar.fullmatch(written + p, partial=True)]


# 13


@oracle
def to_probabilities(probabilities, logits):
    """A Decimal is large enough to take the definition as it stands."""
    weights = np.array([Decimal(logit).exp() for logit in logits])
    return probabilities == near((weights / weights.sum()).astype(float).tolist())


@oracle
def healed_probabilities(healed, probabilities, removed):
    before = pd.Series(probabilities)
    possible = before[before.index.str.match(regex.escape(removed))]
    return healed == near((possible / possible.sum()).to_dict())


@oracle
def mean_surprise(bits, rows, ids):
    chances = np.take_along_axis(np.array(rows[:-1]), np.c_[ids[1:]], axis=1)
    return 0.5**bits == near(statistics.geometric_mean(chances.flat))


# 14


@oracle
def new_tokens(count, before, after):
    unmatched = list(after)
    for token in before:
        if token in unmatched:
            unmatched.remove(token)
    return count == len(unmatched)


@oracle
def entropy_bits(bits, probabilities):
    """The bits that it takes to tell apart all orders of a long sample, for each draw."""
    draws = 2**30
    orders = math.lgamma(draws + 1) - sum(math.lgamma(p * draws + 1) for p in probabilities)
    return bits == approx(orders / math.log(2) / draws, abs=1e-6)


@oracle
def cut_patches(patches, data, entropies, threshold):
    hard = 1 + np.flatnonzero(np.array(entropies[1:]) > threshold)
    return patches == [part.tobytes() for part in np.split(np.frombuffer(data, np.uint8), hard)]


# 15


@oracle
def overall_speedup(speedup, share, factor):
    """A job of a hundred steps, timed before and after."""
    before = np.ones(100)
    after = np.where(np.arange(100) < round(100 * share), before / factor, before)
    return speedup == approx(before.sum() / after.sum())


@oracle
def count_changes(changes, old, new, frequency):
    net, _ = real.subword_nmt_pairs([(old, -frequency), (new, frequency)])
    return changes == {pair: net[pair] for pair in net if net[pair]}


@oracle
def index_pairs(index, words):
    _, holders = real.subword_nmt_pairs([(word, 1) for word in words])
    return index == {pair: set(numbers) for pair, numbers in holders.items()}


@oracle
def hit_rate(rate, chunks):
    cached = functools.cache(len)
    for chunk in chunks:
        cached(chunk)
    return rate * len(chunks) == approx(cached.cache_info().hits)


# 16


@oracle
def hold_out(parts, documents, every):
    distinct = pd.Series(documents, dtype=object).drop_duplicates(ignore_index=True)
    held = distinct.index % every == 0
    return parts == (distinct[~held].tolist(), distinct[held].tolist())


@oracle
def smallest_good_size(size, tokens, tolerance):
    def good(one):
        return all(Fraction(tokens[one], count) - 1 <= tolerance for count in tokens.values())

    return good(size) and not any(good(other) for other in tokens if other < size)


@oracle
def share_saved(share, before, after):
    return share == approx(np.average(np.subtract(before, after) / before, weights=before))


@oracle
def narrow_tokens(narrow, documents, candidates, least):
    spread = np.sum([np.isin(candidates, ids) for ids in documents], axis=0)
    return narrow == np.array(candidates)[spread < least].tolist()
