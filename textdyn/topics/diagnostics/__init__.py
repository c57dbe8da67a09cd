"""Diagnostics beyond the paper: status, repair and split-half replication."""
