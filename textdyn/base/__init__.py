"""What every layer shares: argument checks, kernels, random streams, results and files."""
