"""A package, so that benchmarks can import `tests.naive` when a peer installs a `tests`."""
