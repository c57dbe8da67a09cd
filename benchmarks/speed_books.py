"""Reading books and the thesis's methods, against scikit-learn, scipy and plain Python."""

import re
import subprocess
import sys
import zipfile
from functools import cache, partial

import numpy as np

from benchmarks.harness import Benchmark, Unavailable, run_command


@cache
def load_all_addresses():
    from textdyn.corpus.addresses import load_addresses

    return " ".join(" ".join(load_addresses().text).split())


def build_excerpts(n_texts, size, seed, directory):
    """Books cut at random places from the State of the Union addresses."""
    text = load_all_addresses()
    starts = np.random.default_rng(seed).integers(len(text) - size, size=n_texts)
    return {f"book {i}": text[start : start + size] for i, start in enumerate(starts)}


def load_books(name, seed, directory):
    from textdyn.corpus.catalogue import get_fetch_hint, is_present, load_series

    if not is_present(name):
        raise Unavailable(get_fetch_hint(name))
    return load_series(name)


def load_oz(seed, directory):
    return load_books("oz", seed, directory).text.to_dict()


def save_books(suffix, n_texts, size, seed, directory):
    from tests.made_up_books import save_epub

    for name, text in build_excerpts(n_texts, size, seed, directory).items():
        text, path = text.replace('"', "”").replace("&", "and"), directory / f"{name}{suffix}"
        paragraphs = [f"<p>{line}</p>" for line in re.findall(r".{1,500}", text.replace("<", ""))]
        if suffix == ".epub":
            save_epub(
                path, ["".join(paragraphs[i : i + 40]) for i in range(0, len(paragraphs), 40)]
            )
        elif suffix == ".xml":
            path.write_text(f"<TEI><body>{''.join(paragraphs)}</body></TEI>", "utf-8")
        else:
            path.write_text(re.sub(r"(.{1,70}) ", r"\1\n", text), "utf-8")
    return directory


def run_reading(directory):
    from textdyn.corpus.books import load_texts

    return load_texts(directory)


def run_plain_reading(directory):
    """The same job by library calls: decode or parse, then straighten quotes, dashes and spaces."""
    import chardet
    from bs4 import BeautifulSoup

    texts = {}
    for path in directory.iterdir():
        data = path.read_bytes()
        if path.suffix == ".epub":
            with zipfile.ZipFile(path) as archive:
                pages = [archive.read(name) for name in archive.namelist() if "html" in name]
            text = " ".join(BeautifulSoup(page, "xml").get_text(" ") for page in pages)
        elif path.suffix == ".xml":
            text = BeautifulSoup(data, "xml").get_text(" ")
        else:
            text = data.decode(chardet.detect(data, max_bytes=len(data))["encoding"])
        for old, new in zip("“”‘’—_", ['"', '"', "'", "'", " - ", ""], strict=True):
            text = text.replace(old, new)
        texts[path.stem] = " ".join(text.split())
    return texts


def run_matrix(measure, texts):
    from textdyn.style import Collection, Settings, fit_model
    from textdyn.style.separation import separation

    return separation(fit_model(Collection(texts), Settings(measure=measure)), rng=0).different


def run_plain_matrix(measure, texts):
    from tests.naive import style
    from textdyn.corpus.function_words import FUNCTION_WORDS

    tables = style.count_function_words(texts.values(), sorted(FUNCTION_WORDS["english"]))
    return style.compute_binary_matrix(tables, measure=measure)


def run_plain_spectra(texts):
    from scipy import signal, stats
    from scipy.cluster.hierarchy import linkage
    from sklearn.feature_extraction.text import CountVectorizer

    from textdyn.corpus.function_words import FUNCTION_WORDS

    stop, pieces = FUNCTION_WORDS["english"], []
    for text in texts.values():
        kept = " ".join(word for word in re.findall(r"[^\W\d_]+", text.lower()) if word not in stop)
        pieces += [kept[i * len(kept) // 256 : (i + 1) * len(kept) // 256] for i in range(256)]
    counts = CountVectorizer(analyzer="char", ngram_range=(3, 3)).fit_transform(pieces)
    rows = []
    for start in range(0, len(pieces), 256):
        r = np.corrcoef(stats.rankdata(counts[start : start + 256].toarray(), axis=1))
        rows.append([r[j, j - 10 : j].mean() for j in range(10, 256)])
    return linkage(signal.periodogram(np.array(rows), detrend=False)[1], "single")


def run_plain_profile(texts):
    return run_plain_spectra(texts), run_plain_matrix("spearman", texts)


def run_identification(books):
    from textdyn.style import Collection, fit_model, identify

    return identify(fit_model(Collection(books.text)), [None, *books.author[1:]], rng=0)


def run_profile(texts):
    from textdyn import profile

    return profile(texts)


def run_textdyn_command(directory):
    run_command("profile", directory)


def run_plain_command(directory):
    script = "import benchmarks.speed_books as b, pathlib, sys; "
    script += "b.run_plain_profile(b.run_plain_reading(pathlib.Path(sys.argv[1])))"
    subprocess.run([sys.executable, "-c", script, directory], check=True)


def build_profile(n_texts, seed, directory):
    return run_profile(build_excerpts(n_texts, 50_000, seed, directory)), directory / "report.html"


def run_report(data):
    from textdyn.report import render_html

    data[1].write_text(render_html(data[0].to_report(detailed=True)), "utf-8")


SKLEARN = "numpy and scikit-learn"

BENCHMARKS = [
    *(
        Benchmark(
            f"Reading {suffix}",
            "100 × 300 kB",
            partial(save_books, suffix, 100, 300_000),
            run_reading,
            run_plain_reading,
            peer,
        )
        for suffix, peer in [
            (".txt", "chardet and str methods"),
            (".epub", "Beautiful Soup"),
            (".xml", "Beautiful Soup"),
        ]
    ),
    *(
        Benchmark(
            f"Binary matrix, {r.title()}",
            "23 Oz books",
            load_oz,
            partial(run_matrix, r),
            partial(run_plain_matrix, r),
            SKLEARN,
            target=5,
        )
        for r in ("spearman", "canberra")
    ),
    Benchmark(
        "profile",
        "10 × 300 kB",
        partial(build_excerpts, 10, 300_000),
        run_profile,
        run_plain_profile,
        SKLEARN,
        cold=True,
    ),
    Benchmark(
        "profile", "100 × 300 kB", partial(build_excerpts, 100, 300_000), run_profile, repeat=False
    ),
    Benchmark(
        "profile", "500 × 100 kB", partial(build_excerpts, 500, 100_000), run_profile, repeat=False
    ),
    Benchmark(
        "textdyn profile",
        "10 × 300 kB",
        partial(save_books, ".txt", 10, 300_000),
        run_textdyn_command,
        run_plain_command,
        SKLEARN,
    ),
    Benchmark(
        "profile's report", "100 texts", partial(build_profile, 100), run_report, repeat=False
    ),
    Benchmark(
        "Algorithm 5 (limit 4 GB)",
        "75 novels",
        partial(load_books, "novels"),
        run_identification,
        repeat=False,
    ),
]
