"""Our trainers against the real ones, on a real book."""

import io

import pytest
import sentencepiece

from minibpe import ByteBPE, CharBPE, Unigram
from minibpe.data import moby_dick
from minibpe.pipeline.patterns import PATTERNS
from tests.support import need


@pytest.mark.parametrize("pattern", PATTERNS)
def test_smallest_gives_the_merges_of_rustbpe(pattern):
    reference = need("rustbpe").Tokenizer()
    reference.train_from_iterator(iter([moby_dick()]), 8192, pattern=PATTERNS[pattern])
    ours = ByteBPE.train(moby_dick(), vocab_size=8192, pattern=pattern, tie_break="smallest")
    assert ours.vocab == {bytes(piece): id for piece, id in reference.get_mergeable_ranks()}


def test_greatest_gives_the_merges_and_the_cuts_of_subword_nmt():
    codes = io.StringIO()
    need("subword_nmt.learn_bpe").learn_bpe(io.StringIO(moby_dick("train")), codes, 3000)
    ours = CharBPE.train(
        moby_dick("train"),
        num_merges=3000,
        end_of_word="</w>",
        attach_end_of_word=True,
        tie_break="greatest",
        min_frequency=2,
    )
    assert ours.merges == [tuple(line.split(" ")) for line in codes.getvalue().splitlines()[1:]]

    words = [word for word in moby_dick("held_out").split() if word.isalpha() and word.isascii()]
    theirs = need("subword_nmt.apply_bpe").BPE(codes).segment_tokens(words)
    expected = [piece[:-2] if piece.endswith("@@") else piece + "</w>" for piece in theirs]
    assert ours.tokenize(" ".join(words)).pieces == expected


@pytest.mark.parametrize(
    ("size", "byte_fallback"), [(1000, True), (4000, True), (4000, False), (8000, True)]
)
def test_unigram_needs_at_most_two_percent_more_tokens_than_sentencepiece(size, byte_fallback):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(moby_dick("train").splitlines()),
        model_writer=model,
        vocab_size=size,
        byte_fallback=byte_fallback,
        character_coverage=1.0,
        max_sentence_length=100_000,
        num_threads=1,
        minloglevel=2,
    )
    reference = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    ours = Unigram.train(moby_dick("train"), vocab_size=size, byte_fallback=byte_fallback)
    held_out = moby_dick("held_out")
    assert ours.vocab_size == size
    assert len(ours.encode(held_out)) <= 1.02 * len(reference.encode(held_out))
