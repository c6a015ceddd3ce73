"""Sentences, tokens, vocabulary and word vectors."""

# Names the behaviour of the splitter and the tokenizer in model files. A change that alters any
# model's words needs a new number, with the old behaviour kept for the files that name it.
TEXT_VERSION = 1
