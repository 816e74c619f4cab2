"""Labels, formulae, names and molecules."""
