"""Claims, running notebooks, sweeps and student copies."""
