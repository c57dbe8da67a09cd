"""One run of a notebook for each point of a grid, resumable, gathered in one table."""

import json
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import cpu_count

from textdyn.base.checks import check_integer
from textdyn.base.files import PathLike
from textdyn.base.output import OutputDirectory
from textdyn.compendium.execution import Kernels, Run, run_notebooks, split_cores
from textdyn.compendium.grid import Plan
from textdyn.compendium.provenance import (
    compute_digest,
    compute_package_digest,
    find_input_paths,
    list_files,
)
from textdyn.errors import InputError
from textdyn.report import render_csv, render_json

_LOGGER = logging.getLogger(__name__)
Points = Mapping[str, dict[str, Any]]


def _hash_points(plan: Plan, inputs: Mapping[str, Mapping[str, Path]]) -> Points:
    """Each point under a key that changes with its code, its data or its parameters."""
    code = compute_digest({}, compute_package_digest(), plan.notebook.code_digest)
    data = {name: compute_digest(files) for name, files in inputs.items()}
    keyed = {}
    for point in plan.points:
        used = [data[name] for name in find_input_paths(point.values())]
        keyed[compute_digest({}, code, *used, repr(sorted(point.items())))] = point
    return keyed


def _build_row(point: dict[str, Any], run: Run) -> dict[str, Any]:
    settings = {k: json.dumps(v) if isinstance(v, list) else v for k, v in point.items()}
    metrics = run.record.get("metrics", {})
    return {
        **settings,
        "status": "failed" if run.error else "ok",
        **{f"metric:{name}" if name in point else name: metrics[name] for name in metrics},
        **{f"verdict:{claim['id']}": claim["verdict"] for claim in run.record.get("claims", [])},
        "error": run.error,
    }


def _write_results(directory: OutputDirectory, rows: Points) -> pd.DataFrame:
    table = pd.DataFrame(list(rows.values()), dtype=object)
    table["error"] = table.pop("error")
    table["notebook"] = [f"points/{key}.ipynb" for key in rows]
    directory.write({"results.csv": render_csv(table)}, supersedes=["figure.png"])
    return table


def sweep(
    plan: Plan, out: PathLike, *, jobs: int | None = None, scheduler: str | None = None
) -> pd.DataFrame:
    """Run the plan's points and write `results.csv`, a row a point, under `out`.

    A point that finished earlier with the same code, data and parameters is not run again; one
    that failed is. With `scheduler`, the points run on that Dask cluster. If the sweep is cut
    short, `results.csv` holds the points that had finished.
    """
    if scheduler and jobs is not None:
        raise InputError(f"`jobs` is {jobs}, but a cluster runs a point on each thread; drop it")
    jobs = check_integer(cpu_count() if jobs is None else jobs, "jobs")
    directory = OutputDirectory(out)
    paths = find_input_paths(value for point in plan.points for value in point.values())
    inputs = {name: list_files(paths[name], excluded=directory.path.resolve()) for name in paths}
    points = _hash_points(plan, inputs)
    saved = directory.list_owned_files(f"points/{key}.json" for key in points)
    rows = {Path(name).stem: json.loads((directory.path / name).read_bytes()) for name in saved}
    rows = {key: row for key, row in rows.items() if row["status"] == "ok"}
    pending = {key: point for key, point in points.items() if key not in rows}
    directory.check(["results.csv", *(f"points/{key}.ipynb" for key in pending)])
    _LOGGER.info("%d points, %d of them already done", len(points), len(rows))

    if scheduler:
        from textdyn.compendium.cluster import run_on_cluster

        runs = run_on_cluster(plan.notebook, pending, inputs, scheduler)
    else:
        kernels = Kernels(reuse=True, environment=split_cores(min(jobs, len(pending) or 1)))
        runs = run_notebooks(kernels, {key: (plan.notebook, pending[key]) for key in pending}, jobs)
    try:
        for key, run in runs if pending else ():
            rows[key] = _build_row(points[key], run)
            # The record goes last: it is what marks the point as done.
            record = {f"points/{key}.json": render_json(rows[key])}
            directory.write({f"points/{key}.ipynb": run.executed} | record)
            label = " ".join(f"{axis}={points[key][axis]}" for axis in plan.axes)
            _LOGGER.info("[%d/%d] %s: %s", len(rows), len(points), label, run.error or "ok")
    finally:
        runs.close()
        if rows:
            table = _write_results(directory, {key: rows[key] for key in points if key in rows})
    if plan.figure and (table["status"] == "ok").any():
        from textdyn.plots.sweeps import render_sweep

        directory.write({"figure.png": render_sweep(table, plan.figure)})
    return table
