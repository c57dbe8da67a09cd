"""Comparing labels: authors' names, group values and column headings."""

import unicodedata


def normalise_label(label: object) -> str:
    """Return a key that is equal for labels that differ only in case, spacing or Unicode form.

    Examples
    --------
    >>> normalise_label(" Anne  BRONTE\\u0308") == normalise_label("anne brontë")
    True
    """
    return " ".join(unicodedata.normalize("NFKC", str(label)).casefold().split())
