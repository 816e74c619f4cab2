"""The corpus and the training of the NER paper."""
