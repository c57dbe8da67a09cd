"""Texts with a known style, and the files that people keep books in."""

import bz2
import json
import zipfile
from collections import Counter

import numpy as np

from textdyn.corpus.function_words import FUNCTION_WORDS


def write(style, seed, n_words=12_000, words=None):
    """Words drawn from one author's own frequencies, with made-up content words between them."""
    words = sorted(FUNCTION_WORDS["english"])[::6] if words is None else words
    weights = np.random.default_rng(style).gamma(4, size=len(words))
    rng = np.random.default_rng([style, seed])
    content = ["".join(letters) for letters in rng.choice(list("bcdfgklmpqvxz"), (300, 6))]
    drawn = rng.choice(words, n_words, p=weights / weights.sum())
    return " ".join(np.where(rng.random(n_words) < 0.6, drawn, rng.choice(content, n_words)))


def page(body):
    head = '<?xml version="1.0" encoding="utf-8"?><html xmlns="http://www.w3.org/1999/xhtml">'
    return f"{head}<head><title/><style>p {{}}</style></head><body>{body}</body></html>"


def save_epub(path, chapters, extra_files=()):
    """The chapters' names and their order in the archive run against the spine's."""
    names = [f"part {len(chapters) - i}.xhtml" for i in range(len(chapters))]
    items = "".join(
        f'<item id="c{i}" href="{name.replace(" ", "%20")}" media-type="application/xhtml+xml"/>'
        for i, name in enumerate(names)
    )
    spine = "".join(f'<itemref idref="c{i}"/>' for i in range(len(chapters)))
    files = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="OPS/book.opf"/></container>',
        "OPS/book.opf": '<package xmlns="http://www.idpf.org/2007/opf"><manifest>'
        f'<item id="nav" href="nav.xhtml" properties="nav"/>{items}</manifest>'
        f'<spine><itemref idref="nav"/>{spine}</spine></package>',
        "OPS/nav.xhtml": page("<h1>Contents</h1>"),
        **{f"OPS/{name}": page(body) for name, body in sorted(zip(names, chapters, strict=True))},
        **dict(extra_files),
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def split_pages(text, page_words=300):
    words = text.split()
    return [" ".join(words[i : i + page_words]) for i in range(0, len(words), page_words)]


def build_volume(pages, volume_id="test.1"):
    """Build an Extracted Features 2.0 document from each page's space-separated tokens."""

    def build_section(text):
        counts = {token: {"NN": count} for token, count in Counter(text.split()).items()}
        return {"tokenPosCount": counts} if counts else None

    records = [
        {"seq": f"{number:08}", "header": build_section("HEAD"), "body": build_section(text)}
        for number, text in enumerate(pages, start=1)
    ]
    return {"htid": volume_id, "metadata": {"title": "A Test"}, "features": {"pages": records}}


def save_volume(path, volume):
    data = json.dumps(volume).encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(bz2.compress(data) if path.suffix == ".bz2" else data)
    return path
