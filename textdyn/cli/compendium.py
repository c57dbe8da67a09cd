"""The commands that run and copy notebooks: reproduce, sweep, exercises and notebooks."""

import argparse
import logging
import sys
from pathlib import Path
from typing import Any

from textdyn.cli.command import Arguments, Commands, add_command, print_report
from textdyn.errors import InputError, check_unique


def _get_fixed_parameters(arguments: Arguments) -> dict[str, Any]:
    settings = arguments.parameter + [("quick", True)] * arguments.quick
    check_unique(name for name, _ in settings)
    return dict(settings)


def _run_reproduce(arguments: Arguments) -> int:
    """Run notebooks and judge their claims."""
    from textdyn.compendium.claims import build_claims_table, scoreboard
    from textdyn.compendium.notebooks import find_notebooks
    from textdyn.compendium.reproduce import reproduce
    from textdyn.report import Report, Section

    notebooks = find_notebooks(arguments.names)
    result = reproduce(
        notebooks, _get_fixed_parameters(arguments), arguments.out, jobs=arguments.jobs
    )
    sections = [
        Section(
            "Claims",
            "",
            build_claims_table(result.claims, "claim", "verdict", "stated", "measured"),
        ),
        Section("Distinct statements", "", scoreboard(result.claims).reset_index()),
    ]
    data = [claim.to_record() for claim in result.claims]
    print_report(arguments, Report([f"Open {result.index}"], sections, "claims", data))
    for failure in result.failures:
        print(f"textdyn: {failure}", file=sys.stderr)
    return 1 if result.failures else 0


def _run_sweep(arguments: Arguments) -> None:
    """Run a notebook once for each point of a grid."""
    from textdyn.compendium.grid import build_plan
    from textdyn.compendium.sweep import sweep
    from textdyn.report import Report, Section

    # Our error message covers a lost scheduler, for which Dask logs a traceback.
    logging.getLogger("distributed.client").disabled = True
    sections = None if arguments.sections is None else arguments.sections.split(",")
    plan = build_plan(arguments.name, arguments.grid, _get_fixed_parameters(arguments), sections)
    out = arguments.out or Path("results", f"sweep-{Path(arguments.name).stem}")
    table = sweep(plan, out, jobs=arguments.jobs, scheduler=arguments.scheduler)
    hidden = set(plan.points[0]).difference(plan.axes) | {"error", "notebook"}
    columns = [
        name for name in table if name not in hidden and not str(name).startswith("verdict:")
    ]
    answer = f"{len(table):,} points. All rows and columns: {out / 'results.csv'}"
    print_report(
        arguments, Report([answer], [Section("", "", table[columns[:10]].head(40))], "sweep", table)
    )
    if failed := (table["status"] != "ok").sum():
        raise InputError(f"{failed} of {len(table)} points failed; see 'error'")


def _print_copies(arguments: Arguments, paths: dict[str, list[Path]]) -> None:
    from textdyn.report import Report

    lines = [f"wrote {path}" for path in paths["written"]]
    lines += [f"kept  {path}, which was already there" for path in paths["kept"]]
    print_report(arguments, Report(lines or ["These notebooks have no exercises."], data=paths))


def _run_exercises(arguments: Arguments) -> None:
    """Write student copies of the notebooks, without solutions."""
    from textdyn.compendium.exercises import write_exercises
    from textdyn.compendium.notebooks import find_notebooks

    notebooks = find_notebooks(arguments.names)
    _print_copies(
        arguments,
        write_exercises(
            notebooks, arguments.out, seed=arguments.seed, solutions=arguments.solutions
        ),
    )


def _run_notebooks(arguments: Arguments) -> None:
    """Write editable copies of the notebooks."""
    from textdyn.compendium.exercises import write_copies
    from textdyn.compendium.notebooks import find_notebooks

    _print_copies(arguments, write_copies(find_notebooks(arguments.names), arguments.out))


def _add_names(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="number or name; default: all")


def _add_run_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--quick", action="store_true", help="a smoke run at small sizes")
    parser.add_argument(
        "-p",
        "--parameter",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a notebook parameter",
    )


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "reproduce", _run_reproduce)
    _add_names(parser)
    _add_run_options(parser)
    parser.add_argument(
        "--out", type=Path, default="results", metavar="DIR", help="default: results"
    )
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="notebooks at a time")

    parser = add_command(commands, "sweep", _run_sweep)
    parser.add_argument("name", metavar="NAME", help="a notebook, a shipped sweep or a YAML file")
    parser.add_argument(
        "-g",
        "--grid",
        action="append",
        default=[],
        metavar="PARAM=V1,V2",
        help="an axis of the grid, or a YAML file; a list goes in brackets",
    )
    _add_run_options(parser)
    parser.add_argument("--sections", metavar="A,B", help="the only slow sections to run, or none")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: results/sweep-NAME")
    parser.add_argument("--jobs", type=int, metavar="N", help="points at a time; default: cores")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")

    for name, run in {"notebooks": _run_notebooks, "exercises": _run_exercises}.items():
        parser = add_command(commands, name, run)
        _add_names(parser)
        parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write")
    parser.add_argument("--seed", type=int, help="one student's own seed")
    parser.add_argument("--solutions", action="store_true", help="the teacher's copy, with answers")
