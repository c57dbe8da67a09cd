"""`textdyn topics`."""

import argparse
from pathlib import Path

from textdyn.cli.command import Arguments, Commands, add_command, emit_result
from textdyn.errors import InputError

_READING_OPTIONS = "format text_column vocabulary encoding header language min_documents max_share"


def _parse_integers(text: str) -> list[int]:
    try:
        return [int(number) for number in text.strip(", ").split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"write 20 or 10,20,40, not {text!r}") from None


def _run_topics(arguments: Arguments) -> None:
    """Fit a topic model, read one or apply a saved one, and judge each of its topics."""
    from textdyn.base.output import OutputDirectory
    from textdyn.corpus.documents import read_corpus, read_stop_words
    from textdyn.report.topics import RESULT_FILES
    from textdyn.topics.analysis import (
        analyse_topics,
        choose_applied_directory,
        get_metadata_column,
    )
    from textdyn.topics.model import load_model

    by, *other_columns = arguments.by or [None]
    if other_columns:
        raise InputError(f"--by takes one column; got {', '.join(arguments.by)}")
    model = load_model(arguments.model) if arguments.model else None
    # An option that was not given is None. `read_corpus` applies each of the others, or refuses it.
    corpus = read_corpus(
        arguments.path,
        passage_words=arguments.passages,
        form=arguments.word_form,
        stop_words=read_stop_words(arguments.stop_words) if arguments.stop_words else None,
        text_defaults={"min_documents": 2},
        counted_as=model,
        **{name: getattr(arguments, name) for name in _READING_OPTIONS.split()},
    )
    # Validate the remaining options before the fit, which may take minutes.
    if by is not None:
        get_metadata_column(corpus, by)
    if arguments.out and model:
        arguments.out = choose_applied_directory(arguments.out)
    if arguments.out:
        OutputDirectory(arguments.out).check([*RESULT_FILES, "model.npz"])
    analysis = analyse_topics(
        corpus,
        arguments.topics,
        model=model,
        repair=arguments.repair,
        level=arguments.level,
        n_iter=arguments.sweeps,
        rng=arguments.seed,
    )
    emit_result(arguments, analysis, by=by)


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "topics", _run_topics, report=True)
    add = parser.add_argument
    add("path", metavar="PATH", help="a directory of texts, a table, counts or a MALLET state")
    add(
        "--topics",
        type=_parse_integers,
        metavar="K[,K...]",
        help="numbers to fit (default: search)",
    )
    add("--out", type=Path, metavar="DIR", help="save the model, and the tables as CSV and JSON")
    add("--model", type=Path, metavar="FILE", help="apply a saved model.npz, and fit nothing")
    add("--repair", action="store_true", help="split topics that are two, and merge duplicates")
    add(
        "--by",
        action="append",
        metavar="COLUMN",
        help="topic shares by another column of the table",
    )
    add("--level", type=float, default=0.05, help="significance level of the tests (0.05)")
    add("--sweeps", type=int, metavar="N", help="one chain of N sweeps, not a consensus")
    add("--seed", type=int, default=0, help="seed of the fits and tests (0)")

    add = parser.add_argument_group("reading").add_argument
    add("--format", help="books, lines, csv, xlsx, jsonl, dtm, uci, mm, ldac, vw or mallet")
    add("--text-column", metavar="NAME", help="a table's column, or a Vowpal Wabbit modality")
    add(
        "--no-header",
        dest="header",
        action="store_const",
        const=False,
        help="a table's first row is a document",
    )
    add("--vocabulary", metavar="FILE", help="the words of a file of counts")

    add = parser.add_argument_group("counting words").add_argument
    add("--passages", type=int, metavar="N", help="cut texts into passages of about N words")
    add("--language", help="a name, a code, 'none' or 'auto' (default)")
    add("--word-form", metavar="FORM", help="lemma (default), stem or written")
    add("--stop-words", metavar="FILE", help="further words to drop")
    add("--min-documents", type=int, metavar="N", help="drop words in fewer (2 for texts)")
    add("--max-share", type=float, metavar="X", help="drop words in a larger share of documents")
