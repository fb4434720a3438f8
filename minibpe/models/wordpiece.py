"""WordPiece, as in BERT."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from minibpe.algorithms import bpe, wordpiece, wordpiece_fast
from minibpe.errors import MinibpeError, one_of
from minibpe.models import training
from minibpe.models.tokenizer import Cut, Tokenizer
from minibpe.pipeline.bert import BertSplitter
from minibpe.pipeline.decoders import WordPieceDecoder
from minibpe.pipeline.stages import Stages

UNKNOWN = "[UNK]"
LONGEST_WORD = 100


def with_cls_and_sep(stages: Stages) -> Stages:
    """BERT's frame round a text, if the vocabulary has both of its tokens."""
    special = stages.special_tokens
    if "[CLS]" in special and "[SEP]" in special:
        return replace(stages, before=(special["[CLS]"],), after=(special["[SEP]"],))
    return stages


class WordPiece(Tokenizer[str]):
    """Longest match first. A word that is too long, or has a part with no match, is one `[UNK]`.

    White space only separates words: `decode` puts one space between them, whatever was there.

    >>> tokenizer = WordPiece.train("hug hugs pug pugs", vocab_size=8, score="frequency")
    >>> tokenizer.tokenize("hugs mug").pieces
    ['hug', '##s', '[UNK]']
    """

    def __init__(
        self,
        vocab: Mapping[str, int],
        stages: Stages,
        unknown_id: int,
        prefix: str = wordpiece.PREFIX,
        longest_word: int = LONGEST_WORD,
    ) -> None:
        super().__init__(vocab, stages)
        self._unknown_id = unknown_id
        self._prefix = prefix
        self._longest_word = longest_word

    @classmethod
    def train(
        cls,
        corpus: training.Corpus,
        vocab_size: int,
        *,
        score: str = "likelihood",
        special_tokens: Iterable[str] = (),
    ) -> "WordPiece":
        """Learn pieces. Id 0 is `[UNK]`, then come the alphabet, pieces and special tokens.

        Words are split as BERT splits them, but keep their case and their accents.
        """
        one_of("score", score, wordpiece.SCORES)
        special = {UNKNOWN: 0} | training.number_special_tokens(special_tokens)
        stages = Stages(WordPieceDecoder(), splitters=(BertSplitter(),), special_tokens=special)

        counts = training.count_words(corpus, stages)
        words = {
            wordpiece.spell(word): n for word, n in counts.items() if len(word) <= LONGEST_WORD
        }
        if not words:
            raise MinibpeError(
                f"Every word of the corpus is over {LONGEST_WORD} characters long, which WordPiece "
                "cannot encode. Put spaces in the text, or train ByteBPE or Unigram."
            )
        alphabet = bpe.alphabet(words)
        wanted = training.room_for_pieces(vocab_size, len(alphabet), len(special))
        merges = training.take_merges(wordpiece_fast.train(words, score), wanted, len(alphabet))

        pieces = [*alphabet, *(wordpiece.join(*pair) for pair in merges)]
        vocab = {piece: id for id, piece in enumerate(pieces, start=1)}
        special = training.number_after_unknown(special, UNKNOWN, len(pieces))
        return cls(vocab, with_cls_and_sep(replace(stages, special_tokens=special)), unknown_id=0)

    @property
    def unknown_id(self) -> int:
        return self._unknown_id

    @property
    def prefix(self) -> str:
        return self._prefix

    @property
    def longest_word(self) -> int:
        return self._longest_word

    def _spell(self, special_token: str) -> str:
        return special_token

    def _cut(self, word: str) -> list[Cut]:
        fits = len(word) <= self._longest_word
        pieces = wordpiece.encode(word, self._vocab, self._prefix) if fits else None
        if pieces is None:
            return [(self._unknown_id, 0, len(word))]
        cuts = []
        end = 0
        for piece in pieces:
            start, end = end, end + len(piece) - (len(self._prefix) if end else 0)
            cuts.append((self._vocab[piece], start, end))
        return cuts
