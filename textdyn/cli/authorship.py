"""`textdyn compare`, `textdyn attribute`, `textdyn validate` and `textdyn seams`."""

from pathlib import Path

from textdyn import authorship
from textdyn.cli.command import Arguments, Commands, add_command, emit_result


def _run_compare(arguments: Arguments) -> None:
    """Judge which texts share an author."""
    emit_result(arguments, authorship.compare(arguments.paths, reference=arguments.reference))


def _run_attribute(arguments: Arguments) -> None:
    """Name each text's author among known ones, or none of them."""
    result = authorship.attribute(
        arguments.files, arguments.known, closed=arguments.closed, reference=arguments.reference
    )
    emit_result(arguments, result, along=arguments.along)


def _run_validate(arguments: Arguments) -> None:
    """Show how far attribute can be trusted on your known texts."""
    emit_result(arguments, authorship.validate(arguments.known))


def _run_seams(arguments: Arguments) -> None:
    """Find where the style changes inside a text."""
    emit_result(arguments, authorship.seams(arguments.file, level=arguments.level))


def add_commands(commands: Commands) -> None:
    reference = "texts of the same kind by other authors, arranged as for --known: the impostors"
    known = "a directory with a subdirectory for each author, or with files named Author_Title"
    out = "save scores, verdicts and word frequencies as CSV, and figures as SVG"

    add = add_command(commands, "compare", _run_compare, report=True).add_argument
    add("paths", nargs="+", metavar="PATH", help="books (.txt, .epub, TEI) or their directories")
    add("--reference", type=Path, metavar="DIR", help="texts of the same kind by other authors")
    add("--out", type=Path, metavar="DIR", help=out)

    add = add_command(commands, "attribute", _run_attribute, report=True).add_argument
    add("files", nargs="+", metavar="FILE", help="the disputed texts")
    add("--known", type=Path, required=True, metavar="DIR", help=known)
    add("--closed", action="store_true", help="the author is one of them: always name one")
    add("--reference", type=Path, metavar="DIR", help=reference)
    add("--along", action="store_true", help="also give the nearest author of each fragment")
    add("--out", type=Path, metavar="DIR", help=out)

    add = add_command(commands, "validate", _run_validate, report=True).add_argument
    add("known", type=Path, metavar="DIR", help=known)
    add("--out", type=Path, metavar="DIR", help=out)

    add = add_command(commands, "seams", _run_seams, report=True).add_argument
    add("file", metavar="FILE", help="a book (.txt, .epub, TEI)")
    add("--level", type=float, default=0.03, help="report seams with a lower p-value (0.03)")
    add("--out", metavar="DIR", help="write the tables as CSV and the figure as SVG")
