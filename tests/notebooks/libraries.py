"""Other people's tokenizers, set up to take the small inputs of the exercises."""

import json
from functools import cache

import jinja2
import sentencepiece
import tiktoken
import tokenizers

from minibpe.data import bundled, make_tiktoken_offline
from tests.support import need


@cache
def openai(name):
    make_tiktoken_offline()
    return tiktoken.get_encoding(name)


@cache
def sentencepiece_model(name):
    content = bundled.unpack(f"vocabularies/{name}.model")
    return sentencepiece.SentencePieceProcessor(model_proto=content)


@cache
def smollm2_template():
    config = json.loads(bundled.unpack("vocabularies/smollm2.config.json"))
    return jinja2.Template(config["chat_template"])


def tiktoken_with(ranks, pattern="(?s).+"):
    return tiktoken.Encoding("", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})


def tiktoken_merges(data, ranks):
    """A last byte that never merges keeps tiktoken from taking a known chunk whole."""
    encoding = tiktoken_with({**ranks, b"\0": max(ranks.values()) + 1})
    return encoding.decode_tokens_bytes(encoding._encode_bytes(data + b"\0"))[:-1]


def numbered(pieces):
    return {piece: number for number, piece in enumerate(dict.fromkeys(pieces))}


def cut(model, word):
    return [token.value for token in model.tokenize(word)]


def hugging_face_bpe(word, merges):
    vocabulary = numbered([*word, *(piece for a, b in merges for piece in (a, b, a + b))])
    return cut(tokenizers.models.BPE(vocabulary, merges), word)


def hugging_face_wordpiece(word, vocabulary, **options):
    vocabulary = numbered([*vocabulary, "[UNK]"])
    return cut(tokenizers.models.WordPiece(vocabulary, unk_token="[UNK]", **options), word)


def byte_level(text, **options):
    """The chunks of a text, with a character for each byte, and their places."""
    splitter = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False, **options)
    return splitter.pre_tokenize_str(text)


def subword_nmt_pairs(words):
    """Each pair's count, and the words that hold it, given a list of (word, frequency)."""
    counts, holders = need("subword_nmt.learn_bpe").get_pair_statistics(words)
    return dict(counts), holders


def subword_nmt_merge(words, pair):
    words = list(words)
    need("subword_nmt.learn_bpe").replace_pair(pair, words, subword_nmt_pairs(words)[1])
    return words
