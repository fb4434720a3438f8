"""The algorithms, as pure functions.

Read `bpe`, `wordpiece` and `unigram`. Each has a `_fast` twin that gives the same results.
A *word* here is what an algorithm works on, one at a time: a chunk of the pre-split.
"""
