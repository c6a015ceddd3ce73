"""A language model reads the criteria. It never votes: the reviewers' judgements measure it."""
