import json

import lxml.html
import numpy as np
import pandas as pd
import pytest

from textdyn.report import (
    Report,
    Section,
    render_csv,
    render_fragment,
    render_html,
    render_json,
    render_text,
)
from textdyn.report.formatting import format_table


def test_json_is_strict():
    data = {"a": np.array([np.nan, 1]), 2: np.int8(3), "table": pd.DataFrame({"x": [np.inf]})}
    assert json.loads(render_json(data)) == {"a": [None, 1], "2": 3, "table": [{"x": None}]}


def test_csv_escapes_formulas_and_keeps_numbers():
    assert render_csv(pd.DataFrame({"@a": ["=1+1"], "b": [-2]})) == "'@a,b\n'=1+1,-2\n"


@pytest.mark.parametrize("render", [render_html, render_fragment])
def test_html_escapes_user_text(render):
    markup = "<i>x</i>"
    section = Section(markup, markup, pd.DataFrame({markup: [markup]}))
    report = Report([markup], [section], settings={markup: markup}, command=markup)
    page = lxml.html.fromstring(render(report))
    assert not page.xpath("//i")
    assert page.xpath("//td")[0].text == markup


def test_probability_is_never_rounded_to_0_or_1():
    values = [0.0, 1e-9, 0.5, 0.99996, 1.0]
    columns = format_table(pd.DataFrame({"probability": values, "split_pvalue": values}))
    expected = ["<0.001", "<0.001", "0.5", ">0.999", ">0.999"]
    assert columns == {"probability": expected, "split_pvalue": expected}


def test_terminal_prints_long_cells_below_row():
    table = pd.DataFrame({"topic": [7, 8], "words": [["alpha"] * 10, []], "status": "sound"})
    lines = render_text(Report(["Answer."], [Section("", "", table)], "topics")).splitlines()
    assert lines[2:6] == [
        "topic  status",
        "7      sound",
        f"    words: {', '.join(['alpha'] * 10)}",
        "8      sound",
    ]
    assert "  · words: The ten most frequent words." in lines


def test_html_folds_long_table_and_keeps_every_row():
    table = pd.DataFrame({"row": range(100)})
    page = lxml.html.fromstring(render_html(Report(["Answer."], [Section("Rows", "", table)])))
    assert page.xpath("//td[@data-label='row']/text()") == list(map(str, range(100)))
    assert len(page.xpath("//details//td")) == 73
