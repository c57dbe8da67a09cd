"""Reading a corpus for topic models: choosing the reader, and checking the options."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from textdyn.base.checks import check_choice
from textdyn.base.files import PathLike
from textdyn.base.threads import map_parallel
from textdyn.corpus.books import get_short_names, list_book_paths, read_paragraphs
from textdyn.corpus.catalogue import read_text_or_pages
from textdyn.corpus.cleaning import clean_text
from textdyn.corpus.counts import Corpus, count_new_texts, count_words, filter_words, passages
from textdyn.corpus.decoding import decode, read_bytes, wrap_read_errors
from textdyn.corpus.layout import build_table
from textdyn.corpus.log import log_summary
from textdyn.corpus.readers.coordinate import parse_matrix_market, parse_uci
from textdyn.corpus.readers.delimited import parse_delimited
from textdyn.corpus.readers.hathitrust import has_page_count_banner
from textdyn.corpus.readers.ldac import parse_ldac
from textdyn.corpus.readers.mallet import MalletState, parse_mallet_state
from textdyn.corpus.readers.records import parse_json
from textdyn.corpus.readers.vocabulary import parse_vocabulary, select_modality
from textdyn.corpus.readers.vowpal_wabbit import parse_vowpal_wabbit
from textdyn.corpus.readers.workbook import parse_workbook
from textdyn.corpus.tables import extract_counts, extract_texts, get_document_names, make_unique
from textdyn.corpus.tokens import unpack_texts
from textdyn.errors import InputError

# The options that each format takes
FORMATS = {
    "books": "encoding",
    "lines": "encoding",
    "csv": "encoding header text_column",
    "xlsx": "header text_column",
    "jsonl": "encoding text_column",
    "dtm": "encoding header",
    "uci": "encoding text_column vocabulary",
    "mm": "encoding text_column vocabulary",
    "ldac": "encoding text_column vocabulary",
    "vw": "encoding text_column",
    "mallet": "encoding",
}
# Each group matches the file names, or the banner, of the format that it is named after.
_FILE_NAME = r"""(?ix)(?P<csv>.*\.(csv|tsv|tab)) | (?P<xlsx>.*\.(xls[xmb]?|ods))
    | (?P<jsonl>.*\.(jsonl?|ndjson)) | (?P<uci>.*\.uci|docword.*\.txt) | (?P<mm>.*\.(mtx|mm))
    | (?P<ldac>.*\.(lda-?c|blei|dat)) | (?P<vw>.*\.vw|vw\..*\.txt)"""
_BANNER = r"(?i)\s*(?:(?P<mallet>#doc source)|(?P<mm>%%MatrixMarket))"
_MATRIX_PARSERS = {"uci": parse_uci, "mm": parse_matrix_market, "ldac": parse_ldac}
# The conventional vocabulary files of NAME.SUFFIX or docword.NAME.txt
_VOCABULARY_NAMES = """{0}.vocab {1}.vocab {1}.vocab.txt vocab.{1}.txt {1}.dict.txt vocab.txt
    vocabulary.txt dictionary.txt"""
_NO_VOCABULARY = ", with numbers for words"

type Source = PathLike | pd.DataFrame


class Documents(NamedTuple):
    """The result of `read_documents`.

    Attributes
    ----------
    content : dict of str to str, or Corpus
        The cleaned texts by name, in order, or the counts of a file that holds counts.
    metadata : DataFrame or None
        A table's other columns, as written, with a row for each document.
    source : str
        Where the documents came from, such as "column 'review' of hotels.csv".
    skipped : list of str
        The files, sheets, lines or modalities that were not taken for documents.
    """

    content: dict[str, str] | Corpus
    metadata: pd.DataFrame | None
    source: str
    skipped: list[str]


def _decode_lines(data: bytes, encoding: str | None = None) -> str:
    text = decode(data, encoding)
    return text if "\n" in text else text.replace("\r", "\n")


def _read_word_list(path: PathLike) -> str:
    with wrap_read_errors(path) as file:
        return _decode_lines(read_bytes(file))


def read_stop_words(path: PathLike) -> list[str]:
    """Read a list of words. As in Snowball's lists, text after "|" or "#" is a comment."""
    return re.sub("[|#].*", "", _read_word_list(path)).split()


def _check_options(context: str, allowed: str, **options: object) -> None:
    """Raise if an option that is not None is missing from the spaced names in `allowed`."""
    for name, value in options.items():
        if value is not None and name not in allowed.split():
            raise InputError(f"`{name}` does not apply to {context}; omit it, or set `format`")


def _build_documents(
    table: pd.DataFrame, text_column: str | None, source: object, skipped: list[str]
) -> Documents:
    column, metadata = extract_texts(table, text_column)
    if source:
        # NaN marks a JSON record without the key, which is not a document; null is an empty one.
        is_absent = column.map(lambda cell: isinstance(cell, float))
        skipped += [f"record {row + 1}" for row in column.index[is_absent]]
        column = column[~is_absent]
        metadata = metadata[~is_absent].fillna("").reset_index(drop=True)
        names = get_document_names(metadata)
    else:
        names = make_unique(list(map(str, table.index)))
    texts = map(clean_text, unpack_texts(column)[1])
    description = f"column {column.name!r} of {source or 'a DataFrame'}"
    return Documents(dict(zip(names, texts, strict=True)), metadata, description, skipped)


def _read_matrix(
    text: str, format: str, path: Path, vocabulary: PathLike | None, modality: str | None
) -> Documents:
    """Read UCI, Matrix Market or LDA-C counts, with the words of their vocabulary file."""
    counts = _MATRIX_PARSERS[format](text)
    name = Path(_strip_compression_suffix(path))
    names = (n.format(name, name.stem.removeprefix("docword.")) for n in _VOCABULARY_NAMES.split())
    vocabulary = vocabulary or next(filter(Path.is_file, map(path.with_name, names)), None)
    has_sizes = format != "ldac"  # Those formats number their words from 1.
    numbers = (str(word + has_sizes) for word in range(counts.shape[1]))
    terms = parse_vocabulary(_read_word_list(vocabulary) if vocabulary else "\n".join(numbers))
    if has_sizes and counts.shape[0] == len(terms) != counts.shape[1]:
        counts = counts.T.tocsr()
    row_count, word_count = counts.shape
    if len(terms) < word_count or (has_sizes and len(terms) > word_count):
        raise InputError(
            f"it has {word_count:,} words, but `vocabulary` {vocabulary} has {len(terms):,}"
        )
    counts.resize((row_count, len(terms)))  # type: ignore[arg-type]
    row_names = list(map(str, range(1, row_count + 1)))
    corpus, skipped = select_modality(counts, terms, row_names, modality)
    source = f"{path}, with the words of {vocabulary}" if vocabulary else f"{path}{_NO_VOCABULARY}"
    return Documents(corpus, None, source, skipped)


def _strip_compression_suffix(path: Path) -> str:
    return re.sub(r"(?i)\.(gz|bz2|xz)$", "", path.name)


def _detect_format(path: Path, data: bytes, is_table: bool) -> str:
    """Return the format that the suffix or banner shows; else "csv" if `is_table`, or "books"."""
    if path.is_dir() or has_page_count_banner(data):
        return "books"
    # Dropping these bytes leaves the ASCII of any Unicode encoding.
    opening = data[:1000].replace(b"\0", b"").decode("ascii", "ignore")
    match = re.fullmatch(_FILE_NAME, _strip_compression_suffix(path)) or re.match(_BANNER, opening)
    return str(match.lastgroup) if match else "csv" if is_table else "books"


def read_documents(
    path: Source,
    *,
    format: str | None = None,
    text_column: str | None = None,
    vocabulary: PathLike | None = None,
    encoding: str | None = None,
    header: bool | None = None,
) -> Documents:
    """Read the named texts, or the ready counts, of a source. Nothing is counted or logged.

    Parameters
    ----------
    path, format, text_column, vocabulary, encoding, header
        As for `read_corpus`.

    Returns
    -------
    Documents
        `.content` holds the texts by name, or a `Corpus`; `.metadata` a table's other columns.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     file = pathlib.Path(directory, "notes.csv")
    ...     _ = file.write_text("id,note\\n007,Figs are ripe\\n008,Plums are not\\n")
    ...     read_documents(file).content
    {'007': 'Figs are ripe', '008': 'Plums are not'}
    """
    options = {"vocabulary": vocabulary, "encoding": encoding, "header": header}
    if isinstance(path, pd.DataFrame):
        _check_options("a DataFrame", "", format=format, **options)
        return _build_documents(path, text_column, None, [])
    path = Path(path).expanduser()
    docwords = [file for file in path.glob("docword*") if file.suffix not in (".vocab", ".index")]
    if len(docwords) == 1:
        path = docwords[0]
    with wrap_read_errors(path):
        data = b"" if path.is_dir() else read_bytes(path)
    format = format or _detect_format(path, data, bool(text_column) or header is not None)
    allowed = FORMATS[check_choice(format, "format", FORMATS)]
    _check_options(f"{path}, read as {format}", allowed, text_column=text_column, **options)
    if format == "books":
        paths, skipped = list_book_paths([path])
        texts = map_parallel(
            lambda book: clean_text(read_text_or_pages(book, encoding, read_paragraphs)), paths
        )
        return Documents(
            dict(zip(get_short_names(paths), texts, strict=True)), None, str(path), skipped
        )
    with wrap_read_errors(path):
        skipped = []
        text = ""
        if format == "xlsx":
            rows, skipped = parse_workbook(data)
        elif not (text := _decode_lines(data, encoding)) or text.isspace():
            raise InputError(f"it is empty, or is not a {format} file")
        del data
        match format:
            case "lines":
                lines = enumerate(text.split("\n"), 1)
                content = {str(number): clean_text(line) for number, line in lines if line.strip()}
                return Documents(content, None, f"the lines of {path}", [])
            case "mallet":
                return Documents(parse_mallet_state(text), None, f"the MALLET state {path}", [])
            case "vw":
                corpus, skipped = select_modality(*parse_vowpal_wabbit(text), text_column)
                return Documents(corpus, None, str(path), skipped)
            case "uci" | "mm" | "ldac":
                return _read_matrix(text, format, path, vocabulary, text_column)
            case "jsonl":
                table = parse_json(text)
            case _:
                table, titles = build_table(
                    parse_delimited(text) if text else rows, text_column, header
                )
                skipped += titles
        if not text_column and (
            counts := extract_counts(table.fillna(""), required=format == "dtm")
        ):
            return Documents(counts, counts.metadata, f"the document-term table {path}", skipped)
        return _build_documents(table, text_column, path, skipped)


def _count_texts(
    documents: Documents, texts: dict[str, str], options: dict[str, Any], model: Any
) -> Corpus:
    """Count `texts`, or their passages, each of which gets its text's row of metadata."""
    metadata = documents.metadata
    summary = f"Read {len(texts):,} documents from {documents.source}"
    if "passage_words" in options:
        names = pd.Index(texts)
        texts = passages(texts, words=options.pop("passage_words"))
        summary += f"; cut into {len(texts):,} passages"
        if metadata is not None:
            rows = names.get_indexer(pd.Index([name.rpartition(" #")[0] for name in texts]))
            metadata = metadata.iloc[rows].reset_index(drop=True)
    if model:
        corpus = count_new_texts(texts, model.vocabulary, model.preparation, clean=False)
    elif len(texts) > 1:
        corpus = count_words(texts, **options, clean=False)
    else:
        raise InputError(
            f"{documents.source} holds one text, and topics need many: give a directory, set "
            "`passage_words`, or set `format` if the file holds lines, a table or counts"
        )
    language = ", ".join(corpus.languages).title() or "none, so no function words were dropped"
    reading = log_summary(f"{summary}; language: {language}", documents.skipped)
    return replace(corpus, metadata=metadata, reading=reading)


def read_corpus(
    path: Source,
    *,
    format: str | None = None,
    text_column: str | None = None,
    vocabulary: PathLike | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    text_defaults: Mapping[str, object] | None = None,
    counted_as: object = None,
    **counting: object,
) -> Corpus:
    """Read a directory of texts, a table, a file of counts or a MALLET state as counts.

    One line on what was read goes to the logger "textdyn". An option that is None counts as not
    given, and one that does not fit the file is an error.

    Parameters
    ----------
    path : str, Path or DataFrame
        A file, a directory, or a table whose index and other columns are kept. docs/corpora.md
        describes the formats.
    format : str, optional
        One of `FORMATS`. By default the file's suffix or banner decides.
    text_column : str, optional
        The column of a table that holds the text, or the modality of BigARTM's counts.
    vocabulary : str or Path, optional
        The words of UCI, Matrix Market or LDA-C counts. By default it is looked for next to them.
    encoding : str, optional
        Such as "cp1252". By default it is as the file declares, or as chardet detects.
    header : bool, optional
        Whether a table has a header. By default the rules of docs/corpora.md decide.
    text_defaults : mapping, optional
        Defaults for `counting` that hold only if the file turns out to hold texts.
    counted_as : TopicModel or Corpus, optional
        Count texts, even a single one, as its own were. Of `counting`, only `passage_words` fits.
    **counting
        `passage_words` cuts texts into passages of about so many words. The other options are
        those of `count_words`, of which `stop_words`, `min_documents` and `max_share` apply to
        ready counts too. A MALLET state takes none, since its tokens carry a fitted model.

    Returns
    -------
    Corpus
        With a table's other columns in `.metadata`, and the logged line in `.reading`.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     file = pathlib.Path(directory, "notes.csv")
    ...     _ = file.write_text("year,text\\n2001,fig fig pear\\n2002,pear plum\\n")
    ...     corpus = read_corpus(file, language="none")
    >>> corpus.vocabulary, corpus.counts.toarray().tolist()
    (['fig', 'pear', 'plum'], [[2, 1, 0], [0, 1, 1]])
    >>> corpus.metadata["year"].tolist()
    ['2001', '2002']
    """
    options: dict[str, Any] = {name: value for name, value in counting.items() if value is not None}
    if counted_as:
        _check_options("a saved model, whose words are fixed", "passage_words", **options)
    documents = read_documents(
        path,
        format=format,
        text_column=text_column,
        vocabulary=vocabulary,
        encoding=encoding,
        header=header,
    )
    if not isinstance(corpus := documents.content, Corpus):
        corpus = _count_texts(documents, corpus, {**(text_defaults or {}), **options}, counted_as)
        if isinstance(path, pd.DataFrame) and "passage_words" not in options:
            return replace(corpus, index=path.index)
        return corpus
    if isinstance(corpus, MalletState):
        _check_options("a MALLET state, whose model was fitted to all of its tokens", "", **options)
    filters = "min_documents max_share " + "stop_words" * (_NO_VOCABULARY not in documents.source)
    _check_options(f"the counts of {documents.source}", filters, **options)
    if options:
        corpus = filter_words(corpus, **options)
    summary = f"Read {len(corpus.names):,} documents from {documents.source}"
    summary += f"; {len(corpus.vocabulary):,} distinct words"
    return replace(corpus, reading=log_summary(summary, documents.skipped))
