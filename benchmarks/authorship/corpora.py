"""The corpora of known authorship, and the role of each.

The roles were fixed before the model was designed. docs/authorship.md gives the sources.
"""

import argparse
import os
from functools import cache
from pathlib import Path

import pandas as pd

from textdyn.base.locations import get_data_directory
from textdyn.corpus import load_addresses, load_series, load_texts

# Features, model and threshold were chosen by leave-one-corpus-out results on these.
DEVELOPMENT = ("english", "series", "russian", "french", "latin", "presidents", "journalists")
FITTED = (*DEVELOPMENT, "german")
CORPORA = (*FITTED, "federalist")

DIRECTORIES = {
    "english": ["novels"],
    "russian": ["russian"],
    "french": ["trials/french_drama"],
    "latin": ["trials/latin_prose", "trials/caesar"],
    "german": ["trials/german_novels"],
}
# The works, by a part of their names, that are outside their author's main genre or period.
# Model-labelled.
SECOND_GENRE = (
    "illusion|menteur|ariane|essex|timocrate|garcie|plaideurs|soeur|Cice_cael|Cice_mil|Pli2_pane"
    "|Sene_natur|Tac_orat|Varro_lingua|faust|farbenlehre|italiensche|rosenkranz|bonsels_indien"
    "|miracles|falconer|maisie|awkward|ambassadors|golden-bowl|outcry"
)


def parse_arguments(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Add `--data` to `parser`, and make it the data directory."""
    parser.add_argument("--data", help="the data directory (default: TEXTDYN_DATA)")
    arguments = parser.parse_args()
    if arguments.data:
        os.environ["TEXTDYN_DATA"] = arguments.data
    return arguments


def read_directory(name):
    return pd.Series(load_texts(get_data_directory() / name), dtype=object).rename(Path)


@cache
def load_corpus(name):
    """A row for each work: `author`, `text`, `word_count` and `is_second_genre`."""
    if name == "series":
        works = pd.concat(map(load_series, ["barsoom", "holmes", "james", "macdonald", "oz"]))
    elif name == "federalist":
        works = load_series(name).query("group in ['Hamilton', 'Madison', 'Jay']")
        works = works.assign(author=works.group)
    elif name == "presidents":
        addresses = load_addresses().sort_values("year", kind="stable")
        texts = load_texts(dict(enumerate(addresses.text)))
        works = pd.DataFrame({"author": addresses.president.tolist(), "text": texts.values()})
    elif name == "journalists":
        texts = read_directory("trials/journalists")
        works = pd.DataFrame({"author": [path.parent.name for path in texts.index], "text": texts})
    else:
        texts = pd.concat(map(read_directory, DIRECTORIES[name])).rename(lambda path: path.stem)
        works = pd.DataFrame({"author": texts.index.str.split("_").str[0], "text": texts})
    works = works[["author", "text"]].astype(object)
    works["author"] = works.author.str.replace(r"\W", "", regex=True)
    works["word_count"] = [text.count(" ") + 1 for text in works.text]
    works["is_second_genre"] = works.index.astype(str).str.contains(SECOND_GENRE)
    return works[works.word_count >= 100]


def load_pan_problems():
    """PAN 2014's training problems: `collection`, `name`, `known`, `unknown` and `is_same`."""
    problems = []
    for truth in sorted(get_data_directory().glob("trials/pan2014/*/truth.txt")):
        for name, answer in map(str.split, truth.read_text("utf-8-sig").strip().splitlines()):
            *known, unknown = load_texts(sorted((truth.parent / name).glob("*.txt"))).values()
            problems.append((truth.parent.name, name, known, unknown, answer == "Y"))
    return pd.DataFrame(problems, columns=["collection", "name", "known", "unknown", "is_same"])


def print_table(title, rows):
    print(f"\n{title}\n{pd.DataFrame(rows).to_string(float_format='{:.3f}'.format)}", flush=True)
