"""From files to text, tokens and counts; the named data sets."""
