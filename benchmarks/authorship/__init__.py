"""Fitting and measuring `textdyn.authorship`. docs/authorship.md lists the commands."""
