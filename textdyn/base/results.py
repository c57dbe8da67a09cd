"""The base class of results, which displays each through its `Report`."""

from importlib import import_module
from typing import Any

import textdyn


class Result:
    """A result of `textdyn.NAME`, whose report `textdyn.report.NAME.build_report` builds.

    `report` is a higher layer, so it is resolved on first use, as pandas resolves its plotting
    backend. Dataclasses that derive from this class are declared with `repr=False`.
    """

    def to_report(self, **options: Any) -> textdyn.report.Report:
        """The result's answer, tables and figures as data, for the renderers in `report`."""
        builder = import_module(f"textdyn.report.{type(self).__module__.split('.')[1]}")
        report: textdyn.report.Report = builder.build_report(self, **options)
        return report

    def headline(self) -> str:
        """The result in one sentence."""
        return self.to_report().answer[0]

    def __repr__(self) -> str:
        return textdyn.report.render_text(self.to_report())

    def _repr_html_(self) -> str:
        return textdyn.report.render_fragment(self.to_report())
