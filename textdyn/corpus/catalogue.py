"""The named series of books: which are on this computer, and their texts."""

import logging
import re
from functools import cache
from pathlib import Path

import pandas as pd

from textdyn.base.checks import check_choice
from textdyn.base.files import PathLike
from textdyn.base.locations import get_data_directory, get_resource_path
from textdyn.base.threads import map_parallel
from textdyn.corpus.addresses import load_addresses
from textdyn.corpus.books import FileReader, find_books, get_short_names, load_texts, read_text
from textdyn.corpus.readers.hathitrust import PAGE_COUNT_SUFFIX, PageCounts, read_page_counts
from textdyn.errors import InputError

IN_COPYRIGHT = ("foundation", "rama", "tolkien")

_COLUMNS = ["author", "title", "year", "group"]
_ONE_VOLUME = "The Lord of the Rings"
# What the name of a file that holds Foundation itself may be made of.
_NOT_A_TITLE = re.compile(
    r"(?i)\(.*?\)|\[.*?\]|foundation|isaac|asimov|series|novel|book|vol(ume)?|the|by|[\W\d_ia]"
)
# From the salutation, which follows the author's name, to the signature, which precedes the notes.
_FEDERALIST_ESSAY = re.compile(
    r"To the People of the State of New York\W+(.*?) (?:PUBLIUS|FEDERALIST No\.)"
)


@cache
def load_catalogue() -> pd.DataFrame:
    """Load the list of books, by short name. One that cannot be fetched has no path or source."""
    return pd.read_csv(
        get_resource_path("data/catalogue.csv"), index_col="name", keep_default_na=False
    )


def list_books(series: str) -> pd.DataFrame:
    """Return the catalogue's rows for one series, whether or not its books are on this computer.

    Examples
    --------
    >>> list_books("narrators").title.tolist()
    ['The Moonstone', 'Dracula']
    """
    books = load_catalogue()
    return books[books.series == check_choice(series, "series", list(books.series.unique()))]


def read_main_pages(path: PathLike) -> PageCounts:
    """Read a HathiTrust volume without its front and back matter, and log the page range.

    The range is the catalogue's if the volume is listed, else `PageCounts.estimate_main_pages`.
    """
    volume = read_page_counts(path)
    ranges = load_catalogue().pages[load_catalogue().volume_id == volume.volume_id]
    first, last = (
        map(int, ranges.iloc[0].split("-")) if len(ranges) else volume.estimate_main_pages()
    )
    logging.getLogger(__name__).info(
        "%s: word counts of scan pages %d-%d of %d (%s range), in random order within each page.",
        *(path, first, last, volume.pages[-1], "catalogued" if len(ranges) else "estimated"),
    )
    return volume.select_pages(first, last)


def read_text_or_pages(
    path: PathLike, encoding: str | None = None, reader: FileReader = read_text
) -> str:
    """Read a book for a method that ignores word order within a page, so accept page counts."""
    is_volume = PAGE_COUNT_SUFFIX.search(str(path))
    return read_main_pages(path).to_text() if is_volume else reader(path, encoding)


def _normalise_title(title: str) -> str:
    """Return a title without what varies in file names: case, spaces, punctuation and "the"."""
    title = re.sub(r"[\W_]+", " ", title.lower().replace("&", " and "))
    return re.sub(r"\bthe\b| ", "", title)


def _match_title(path: Path, books: pd.DataFrame) -> str | None:
    """Return the name of the book whose title is the longest one within the file's name."""
    [label] = get_short_names([path.name])
    stem = _normalise_title(label)
    titles = {_normalise_title(title): name for name, title in books.title.items()}
    if stem.upper() in books.index:
        return stem.upper()
    if "ramaii" in titles and stem.endswith("rama2"):
        return str(titles["ramaii"])
    title = max((title for title in titles if title in stem), key=len, default=None)
    if title is None:
        return (
            _ONE_VOLUME if "T2" in books.index and _normalise_title(_ONE_VOLUME) in stem else None
        )
    if title == "foundation" and re.search("trilogy|omnibus|complete", stem):
        raise InputError(f"{path} seems to hold several books; save each under its own title")
    if title == "foundation" and _NOT_A_TITLE.sub("", label):
        return None  # Foundation's Fear, Foundation and Chaos and others are by other authors.
    return str(titles[title])


def find_owned_files(series: str, folder: PathLike = "") -> dict[str, Path]:
    """Return the user's own files of a series in copyright, by book name. See `load_series`."""
    if folder and not Path(folder).expanduser().is_dir():
        raise InputError(f"folder must be the directory that holds your books; got {folder}")
    books = list_books(series)
    files: dict[str, Path] = {}
    for path in find_books(folder or get_data_directory() / "books" / series):
        if (name := _match_title(path, books)) and files.setdefault(name, path) != path:
            raise InputError(f"{files[name]} and {path} seem to be one book; move or rename one")
    return files


def _get_download_paths(series: str) -> dict[str, Path]:
    return {
        str(name): get_data_directory() / path
        for name, path in list_books(series).path.items()
        if path
    }


def _split_one_volume(path: Path) -> dict[str, str]:
    text = read_text(path)
    cuts = [0]
    for title in list_books("tolkien").title[["T3", "T4"]]:
        # Contents and synopses name the parts too, but no part is under a fifth of the whole.
        heading = re.compile(f"{title}|{title.upper()}").search(text, cuts[-1] + len(text) // 5)
        if heading is None:
            raise InputError(f"{path} has no heading {title!r}; save its parts as three files")
        cuts.append(heading.start())
    return {"T2": text[: cuts[1]], "T3": text[cuts[1] : cuts[2]], "T4": text[cuts[2] :]}


def _load_presidents() -> pd.DataFrame:
    addresses = load_addresses().query("1885 <= year <= 1912")
    blocks = addresses.groupby((addresses.year - 1885) // 2).agg(
        author=("president", "first"), year=("year", "first"), text=("text", " ".join)
    )
    blocks["title"] = [f"Addresses of {year} and {year + 1}" for year in blocks.year]
    blocks.index = pd.Index(blocks.year.astype(str) + "_" + blocks.author.str.lower(), name="name")
    texts = load_texts(dict(zip(blocks.index, blocks.text, strict=True)))
    return blocks.assign(group=blocks.author)[_COLUMNS].assign(text=pd.Series(texts, dtype=object))


def get_fetch_hint(series: str) -> str:
    """Return the instruction that makes `series` present.

    Examples
    --------
    >>> get_fetch_hint("oz")
    'run `textdyn fetch oz`'
    """
    return f"run `textdyn fetch {series}`"


def is_present(series: str, *, folder: PathLike = "") -> bool:
    """Whether `series` can be loaded: all that can be fetched, or two of your own books.

    The arguments are those of `load_series`.

    Examples
    --------
    >>> is_present("presidents")
    True
    """
    if series == "presidents":
        return True
    owned = find_owned_files(series, folder) if series in IN_COPYRIGHT else {}
    is_fetched = all(map(Path.is_file, _get_download_paths(series).values()))
    return is_fetched or len(owned) > 1 or _ONE_VOLUME in owned


def load_series(series: str, *, folder: PathLike = "") -> pd.DataFrame:
    """Load a named series of books, with the known answer for each.

    Parameters
    ----------
    series : str
        A name that `textdyn fetch` lists, or "presidents": the addresses of 1885-1912 in two-year
        blocks, which are always present. "federalist" has a row for each of the 85 essays.
    folder : str or path, optional
        Where your own copies of books in copyright are. They are matched by the title in their
        file names. The default is `books/<series>` in the data directory. Each takes precedence
        over the fetched page counts of that book.

    Returns
    -------
    pandas.DataFrame
        A row for each book, by its short name: `author`, `title`, `year`, `group` and `text`.
        `group` is the known answer: the author, period or genre that an analysis should find.
        A `text` from page counts has each page's words in random order (`PageCounts.to_text`).

    Examples
    --------
    >>> load_series("presidents").group.unique().tolist()
    ['Cleveland', 'Harrison', 'McKinley', 'Roosevelt', 'Taft']
    """
    if series == "presidents":
        return _load_presidents()
    if not is_present(series, folder=folder):
        raise InputError(f"the books of {series!r} are not present: {get_fetch_hint(series)}")
    books = list_books(series)
    if series == "federalist":
        essays = _FEDERALIST_ESSAY.findall(read_text(get_data_directory() / books.path.iloc[0]))
        return books[_COLUMNS].assign(text=pd.Series(essays, books.index, dtype=object))
    owned = find_owned_files(series, folder) if series in IN_COPYRIGHT else {}
    texts = _split_one_volume(owned.pop(_ONE_VOLUME)) if _ONE_VOLUME in owned else {}
    downloads = _get_download_paths(series).items()
    files = {name: path for name, path in downloads if path.is_file() and name not in texts} | owned
    texts.update(zip(files, map_parallel(read_text_or_pages, files.values()), strict=True))
    found = books.loc[books.index.isin(list(texts)), _COLUMNS]
    return found.assign(text=pd.Series(texts, dtype=object))
