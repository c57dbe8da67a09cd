"""Downloading books and HathiTrust page counts: the package's only use of the network."""

import logging
from hashlib import sha256
from urllib.parse import quote

import pandas as pd

from textdyn.base.files import write_atomically
from textdyn.base.locations import get_data_directory
from textdyn.base.progress import show_progress
from textdyn.corpus.catalogue import is_present, list_books, load_catalogue
from textdyn.errors import InputError

GITHUB = "https://raw.githubusercontent.com"
PAGE_COUNT_CREDIT = (
    "Page counts: the HathiTrust Research Center's Extracted Features (Jett et al. 2020, "
    "doi:10.13012/R2TE-C227), CC BY 4.0. The science fiction volumes were identified by Laure "
    "Thompson and David Mimno, and are downloaded from Grant Wythoff's copy."
)


def list_series() -> pd.DataFrame:
    """Return a row for each named series: its size, its authors and whether it is present."""
    rows = []
    for series, books in load_catalogue().groupby("series", sort=False):
        authors = books.author.str.split("; ").explode().unique()
        author_label = ", ".join(authors) if len(authors) < 3 else f"{len(authors)} authors"
        status = "present" if is_present(str(series)) else "not fetched"
        rows.append((series, len(books), (books.volume_id != "").sum(), author_label, status))
    return pd.DataFrame(rows, columns=["series", "books", "as_page_counts", "authors", "status"])


def fetch(names: list[str], *, mirror: str | None = None) -> None:
    """Download the named series ("all" for every one) into the data directory.

    A file is written only if it has the catalogue's checksum. One that is already present, with
    that checksum, is not downloaded again.

    Parameters
    ----------
    names : list of str
        Series that `list_series` shows.
    mirror : str, optional
        The address of a server that is laid out like raw.githubusercontent.com.
    """
    import requests

    books = pd.concat([load_catalogue() if name == "all" else list_books(name) for name in names])
    books = books[books.source != ""].drop_duplicates("path")
    if (books.volume_id != "").any():
        logging.getLogger(__name__).info(PAGE_COUNT_CREDIT)
    for book in show_progress(books.to_dict("records"), "Downloading"):
        path = get_data_directory() / book["path"]
        if path.is_file() and sha256(path.read_bytes()).hexdigest() == book["sha256"]:
            continue
        prefix = f"could not fetch {book['title']} from `mirror` {mirror or GITHUB}"
        try:
            url = f"{(mirror or GITHUB).rstrip('/')}/{quote(book['source'])}"
            response = requests.get(url, timeout=30, stream=True)
            if not response.ok:
                raise InputError(f"it answered {response.status_code} {response.reason}")
            if sha256(response.content).hexdigest() != book["sha256"]:
                raise InputError("the download had the wrong checksum and was discarded")
            write_atomically(path, response.content)
        except ValueError as error:  # Also an invalid scheme, host or port
            raise InputError(f"{prefix}: {error}") from None
        except requests.RequestException:
            raise InputError(f"{prefix}: the connection failed; check the address") from None
        except OSError:
            raise InputError(
                f"cannot write {path}; set TEXTDYN_DATA to another directory"
            ) from None
