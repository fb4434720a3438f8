"""Unigram as a SentencePiece file describes it, as in T5."""

from array import array
from functools import cached_property, partial
from itertools import chain

from minibpe.algorithms import unigram_float32
from minibpe.models.tokenizer import Cut
from minibpe.models.unigram import Unigram
from minibpe.pipeline import patterns
from minibpe.pipeline.cache import Cache
from minibpe.pipeline.decoders import marks_start_words


class SentencePieceUnigram(Unigram):
    """It has no splitters: a tie in one word is settled by the rounding in all before it."""

    def _cut(self, word: str) -> list[Cut]:
        words = patterns.compiled(patterns.MARKED_WORDS).findall(word) if self._in_words else [word]
        paths = unigram_float32.best_paths((word, self._edges[word]) for word in words)
        return self._place(tuple(chain.from_iterable(paths)))

    @cached_property
    def _in_words(self) -> bool:
        return marks_start_words(self._scores)

    @cached_property
    def _edges(self) -> Cache[str, unigram_float32.Edges]:
        trie = unigram_float32.with_prefixes(self._scores)
        unknown = array("f", [self._unknown_score])[0]
        return Cache(partial(unigram_float32.find_edges, trie=trie, unknown=unknown), 1 << 14)
