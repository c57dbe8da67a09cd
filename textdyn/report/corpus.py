"""The report of a `Corpus`."""

from textdyn.corpus import Corpus
from textdyn.report.model import Report


def build_report(corpus: Corpus) -> Report:
    size = (
        f"{len(corpus.names):,} documents, {len(corpus.vocabulary):,} distinct words, "
        f"{corpus.counts.sum():,} tokens"
    )
    has_no_language = corpus.preparation and not corpus.languages
    return Report([f"{size}; no language, so no stop list" if has_no_language else size])
