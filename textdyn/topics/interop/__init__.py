"""Saved models, and the models of other tools."""
