"""The reports of the tests and fits in `goodness`."""

from textdyn.base.results import Result
from textdyn.goodness.verdict import GoodnessOfFit
from textdyn.report.formatting import format_fields
from textdyn.report.model import Report


def build_report(result: Result) -> Report:
    headline = type(result).__name__
    if isinstance(result, GoodnessOfFit):
        decision = "rejected" if result.rejected else "not rejected"
        headline = f"The distribution is {decision} at significance level {result.alpha:g}."
    return Report([headline, format_fields(result)])
