"""Thin adapters to other tools. Each needs its own extra."""
