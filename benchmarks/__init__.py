"""Speed benchmarks and accuracy studies."""
