"""The tokenizer classes: a vocabulary, and the rule that cuts one chunk into its pieces."""
