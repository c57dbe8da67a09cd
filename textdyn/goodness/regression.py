"""The six models of X²'s 0.95-quantile under Zipf's law, and the regression test (§4)."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from textdyn.base.checks import Array, align_arguments, check_integer, check_non_negative
from textdyn.base.results import Result
from textdyn.base.streams import Seed, make_generator
from textdyn.errors import InputError

LEVEL = 0.05  # The only significance level for which the paper fits its models
# Zipf's exponent s, the size v of the vocabulary and the size n of the sample
FITTED_RANGE: dict[str, tuple[Any, Any]] = {"s": (0.9, 1.1), "v": (500, 1500), "n": (50, 150)}

# The coefficients keep the paper's letters; its I is K here.
MODELS: dict[int, Callable[..., Any]] = {
    1: lambda s, v, n, A, B, C, D, E, F, G, H, K, J: (
        (A + B / n + C / n**2 + D / n**3 + E / n**4) * (F + G * H**s) * (K + J * v)
    ),
    2: lambda s, v, n, A, B, C, D, E, G, H, J: (
        A * (1 + B / n + C / n**2 + D / n**3 + E / n**4) * (1 + G * H**s) * (1 + J * v)
    ),
    3: lambda s, v, n, A, B, c, G, H, J: A * (1 + B * n**-c) * (1 + G * H**s) * (1 + J * v),
    4: lambda s, v, n, A, B, c, G, H: A * v * (1 + B * n**-c) * (1 + G * H**s),
    5: lambda s, v, n, A, G, H: A * v * (1 + G * H**s),
    6: lambda s, v, n, A, B, c: A * v * (1 + B * n**-c),
}


def _check_columns(**arguments: ArrayLike) -> list[Array]:
    """The arguments as checked arrays, with pandas Series matched by label."""
    return list(map(check_non_negative, align_arguments(**arguments), arguments, strict=False))


@dataclass(frozen=True, eq=False, repr=False)
class QuantileModel(Result):
    """One of the six formulas with its coefficients. `PUBLISHED` is the paper's model 4.

    Attributes
    ----------
    number : int
        The formula's key in `MODELS`.
    coefficients : dict
        Their values, by the paper's letters.
    """

    number: int
    coefficients: dict[str, float]

    def predict(self, s: ArrayLike, v: ArrayLike, n: ArrayLike) -> Array:
        """The formula's value anywhere, whereas `regression_quantile` keeps to the fitted range."""
        return np.asarray(MODELS[self.number](*_check_columns(s=s, v=v, n=n), **self.coefficients))


PUBLISHED = QuantileModel(4, {"A": 0.913, "B": 3.98, "c": 0.636, "G": 0.00458, "H": 36.8})


def draw_triples(size: int, *, rng: Seed = None) -> tuple[Array, Array, Array]:
    """Draw points uniformly from the fitted range, as the paper does for its training set.

    Parameters
    ----------
    size : int
        The number of points.
    rng : int or numpy.random.Generator, optional

    Returns
    -------
    s, v, n : ndarray

    Examples
    --------
    >>> s, v, n = draw_triples(100, rng=0)
    >>> print(is_in_fitted_range(s, v, n).all())
    True
    """
    size = check_integer(size, "size")
    random = make_generator(rng)
    v, n = (random.integers(*FITTED_RANGE[name], size, endpoint=True) for name in "vn")
    return random.uniform(*FITTED_RANGE["s"], size), v, n


def fit_quantile_model(
    number: int, s: ArrayLike, v: ArrayLike, n: ArrayLike, quantiles: ArrayLike
) -> QuantileModel:
    """Fit one of the models of §4 by least squares.

    The search starts where the paper's does: A is the mean of quantile/v, and the rest are 1.

    Parameters
    ----------
    number : int
        The model, from 1 to 6.
    s, v, n : array_like
        Zipf's exponent, the size of the vocabulary and the size of the sample at each point.
    quantiles : array_like
        The simulated 0.95-quantile of X² at each point. pandas Series are matched by label.

    Returns
    -------
    QuantileModel

    Examples
    --------
    >>> s, v, n = draw_triples(50, rng=0)
    >>> model = fit_quantile_model(4, s, v, n, PUBLISHED.predict(s, v, n))
    >>> round(model.coefficients["A"], 2)
    0.91
    """
    formula = MODELS[check_integer(number, "number", maximum=len(MODELS))]
    names = list(inspect.signature(formula).parameters)[3:]
    s, v, n, quantiles = columns = _check_columns(s=s, v=v, n=n, quantiles=quantiles)
    if any(x.shape != (quantiles.size,) or not x.all() for x in columns) or len(s) < len(names):
        raise InputError(
            f"s, v, n and quantiles need {len(names)} or more positive values each; got the "
            f"shapes {[x.shape for x in columns]}"
        )
    start = np.array([np.mean(quantiles / v)] + [1.0] * (len(names) - 1))

    def compute_residuals(coefficients: Array) -> Array:
        return np.asarray(formula(s, v, n, *coefficients) - quantiles)

    # A trial step may make H negative; the solver then shortens it.
    with np.errstate(all="ignore"):
        fit = scipy.optimize.least_squares(compute_residuals, start, max_nfev=500)
    return QuantileModel(number, dict(zip(names, fit.x.tolist(), strict=True)))


def is_in_fitted_range(s: ArrayLike, v: ArrayLike, n: ArrayLike) -> Array:
    """Whether each point (s, v, n) lies where the paper fitted its models."""
    # An exponent recovered from probabilities at the edge of the range is off by rounding.
    points = np.stack(np.broadcast_arrays(*_check_columns(s=s, v=v, n=n)), axis=-1).round(6)
    low, high = np.transpose(list(FITTED_RANGE.values()))
    return np.asarray(((low <= points) & (points <= high)).all(axis=-1))


def regression_quantile(s: ArrayLike, v: ArrayLike, n: ArrayLike) -> Array:
    """The 0.95-quantile of X² under Zipf's law, by the published model 4.

    Parameters
    ----------
    s, v, n : array_like
        Zipf's exponent, the size of the vocabulary and the size of the sample. Outside
        `FITTED_RANGE` the formula is far off, so an `InputError` is raised.

    Returns
    -------
    ndarray
        A·v·(1 + B·n^−c)·(1 + G·H^s) at each point.

    Examples
    --------
    >>> print(regression_quantile(1.0, 1000, 100).round())
    1294.0
    """
    if not is_in_fitted_range(s, v, n).all():
        ranges = ", ".join(f"{low} ≤ {x} ≤ {high}" for x, (low, high) in FITTED_RANGE.items())
        raise InputError(f"the regression test holds only for {ranges}; use method='sampling'")
    return PUBLISHED.predict(s, v, n)
