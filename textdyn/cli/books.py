"""`textdyn fetch` and `textdyn profile`."""

from pathlib import Path

from textdyn.cli.command import Arguments, Commands, add_command, emit_result, print_report
from textdyn.errors import InputError


def _run_fetch(arguments: Arguments) -> None:
    """Download books or their page counts, or list the sets when none is named."""
    from textdyn.base.locations import get_data_directory
    from textdyn.corpus.fetching import fetch, list_series
    from textdyn.report import Report, Section

    if arguments.mirror is not None and not (arguments.names and arguments.mirror):
        raise InputError("--mirror needs an address and a set to download: fetch oz --mirror URL")
    if arguments.names:
        fetch(arguments.names, mirror=arguments.mirror)
    table = list_series()
    answer = f"Books are kept in {get_data_directory()}"
    print_report(arguments, Report([answer], [Section("", "", table)], data=table))


def _run_profile(arguments: Arguments) -> None:
    """Run the thesis's two analyses on a series of books."""
    from textdyn.corpus.books import read_text
    from textdyn.style.profiling import profile

    result = profile(
        arguments.paths,
        delay=arguments.delay,
        length=arguments.length,
        threshold=arguments.threshold,
        measure=arguments.measure,
        signed=arguments.signed,
        words=[read_text(arguments.words)] if arguments.words else None,
        n_fragments=arguments.fragments,
        rng=arguments.seed,
    )
    emit_result(arguments, result)


def add_commands(commands: Commands) -> None:
    add = add_command(commands, "fetch", _run_fetch).add_argument
    add("names", nargs="*", metavar="NAME", help="a set of books, or 'all'")
    add("--mirror", metavar="URL", help="a server laid out like raw.githubusercontent.com")

    parser = add_command(commands, "profile", _run_profile, report=True)
    add = parser.add_argument
    add(
        "paths",
        nargs="+",
        metavar="PATH",
        help="books (.txt, .epub, TEI, HathiTrust) or directories",
    )
    add("--words", type=Path, metavar="FILE", help="your own list of function words")
    add = parser.add_argument_group("Algorithm 4, which separates pairs of texts").add_argument
    add("--delay", type=int, default=20, metavar="T", help="fragments in a model (default: 20)")
    add("--length", type=int, default=2000, metavar="L", help="characters a fragment (2000)")
    add("--threshold", type=float, default=0.5, help="a word's least mean count a fragment (0.5)")
    add("--measure", default="spearman", help="spearman (default), canberra, cosine and others")
    add("--signed", action="store_true", help="use D as (2.10) prints it, instead of |D|")
    add("--seed", type=int, default=0, help="seed of k-means (0)")
    add = parser.add_argument_group("Algorithm 2, which groups texts by spectra").add_argument
    add("--fragments", type=int, default=256, metavar="N", help="fragments in each text (256)")
