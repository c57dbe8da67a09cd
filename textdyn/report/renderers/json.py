"""Data as strict JSON."""

import json
import math
import os
from typing import Any

import pandas as pd


def _convert_to_builtin(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("records")
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): _convert_to_builtin(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_convert_to_builtin, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def render_json(value: object) -> str:
    """A DataFrame becomes a list of records, an array a list, and NaN or infinity null."""
    return json.dumps(_convert_to_builtin(value), indent=1, default=os.fspath)
