"""The stages round a model: special tokens, normalizing, splitting, decoding, chat."""
