"""The palette, fonts, sizes and image formats of every figure."""

import io
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib.rcsetup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter, LogFormatterMathtext
from PIL import Image

# Okabe and Ito's colours, which colour-blind readers can distinguish.
PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999"]
# Seven markers and eight colours give 56 distinct pairs.
MARKERS = "os^Dv<>"
# With more rows than this, labels are omitted.
MAX_LABELS = 100
THEME: dict[Any, Any] = {
    "figure.figsize": (7.0, 4.0),
    "figure.dpi": 110,
    "figure.constrained_layout.use": True,
    "axes.prop_cycle": matplotlib.rcsetup.cycler(color=PALETTE),
    "axes.titlesize": 11,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.edgecolor": "#cccccc",  # Without a frame, a legend's markers look like data.
    "legend.fancybox": False,
    "legend.framealpha": 0.9,
    "legend.fontsize": 9,
    "image.cmap": "cividis",
    "text.parse_math": False,  # A title such as "$5 and $6" stays text.
    "svg.fonttype": "none",
    "svg.hashsalt": "textdyn",  # Equal figures give equal files.
}
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def apply_theme() -> None:
    """Make `THEME` matplotlib's default, as a notebook does. Reports use it in a context."""
    matplotlib.rcParams.update(THEME)


def figure_for(n_texts: int, *, width: float = 7) -> tuple[Figure, Axes]:
    """A figure of `width` inches, with room for a labelled row for each text."""
    figure = Figure(figsize=(width, max(3, 1.4 + 0.18 * n_texts) if n_texts <= MAX_LABELS else 7))
    return figure, figure.subplots()


@matplotlib.rc_context(THEME)
def render_plot(draw: Callable[[Axes], object], width: float, n_rows: int, format: str) -> bytes:
    """Call `draw` on the Axes of `figure_for`, and return the image in `format`, "png" or "svg"."""
    figure, axes = figure_for(n_rows, width=width)
    figure.set_dpi(180)
    draw(axes)
    return encode_figure(figure, format)


def encode_figure(figure: Figure, format: str = "png") -> bytes:
    """The figure as SVG, or as a PNG of 256 colours, which is a third of the usual size."""
    # Logarithmic axes label their ticks in mathtext, which the theme disables.
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        if isinstance(axis.get_major_formatter(), LogFormatterMathtext):
            axis.set_major_formatter(_PlainLogFormatter())
        if isinstance(axis.get_minor_formatter(), LogFormatterMathtext):
            axis.set_minor_formatter(_PlainLogFormatter())
    stream = io.BytesIO()
    # A script that the font lacks shows as boxes; the table beside the figure has the text.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(stream, format=format, facecolor="white", metadata={"Date": None})
    if format == "png":
        image = Image.open(stream).convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE)
        image.save(stream := io.BytesIO(), "png")
    return stream.getvalue()


class _PlainLogFormatter(LogFormatter):
    def __call__(self, x: float, pos: int | None = None) -> str:
        if x and not super().__call__(x, pos):
            return ""
        if x == 0 or 1e-3 <= abs(x) < 1e6:
            return f"{x:,g}"
        mantissa, exponent = f"{x:.0e}".split("e")
        return f"{mantissa}×10".removeprefix("1×") + str(int(exponent)).translate(_SUPERSCRIPTS)
