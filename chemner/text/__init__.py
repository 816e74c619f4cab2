"""Finding chemical names in text."""
