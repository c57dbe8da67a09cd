"""Books whose words follow Zipf's law, bent by each author and a little by each book."""

from itertools import product

import numpy as np

WORDS = np.array(["".join(parts) for parts in product("bdgklmnprstv", "aeiou", "lmnrs", "aeiou")])


def make_book(author, title, n_words=20_000, cast=("Anna", "Boris"), distinctness=1.0):
    bias = np.random.default_rng(author).normal(0, distinctness, len(WORDS))
    rng = np.random.default_rng([author, title])
    weights = np.exp(bias + rng.normal(0, 0.15, len(WORDS))) / np.arange(3, len(WORDS) + 3)
    words = rng.choice(WORDS, n_words, p=weights / weights.sum())
    names = np.array(cast)[(rng.random(n_words) * len(cast)).astype(int)]
    marks = rng.choice([" ", ", ", ". ", "? "], n_words, p=[0.88, 0.07, 0.04, 0.01])
    return "".join(np.char.add(np.where(rng.random(n_words) < 0.04, names, words), marks))


def make_books(n_authors, n_books, n_words=20_000):
    """Books named `author<number>_<number>`."""
    titles = product(range(n_authors), range(n_books))
    return {
        f"author{author}_{title}": make_book(author, title, n_words) for author, title in titles
    }


def save_texts(directory, texts, encoding="utf-8"):
    for name, text in texts.items():
        path = directory / f"{name}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding=encoding)
    return directory
