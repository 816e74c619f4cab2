"""Corpora, the drawing generator, the training loop and export."""
