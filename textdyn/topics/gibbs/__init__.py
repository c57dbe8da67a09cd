"""Samplers and inference for LDA: chains, their priors, and the consensus of several."""
