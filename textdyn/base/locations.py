"""The paths of the package's resources and of the data directory."""

import os
from pathlib import Path

from platformdirs import user_data_path

PACKAGE = Path(__file__).resolve().parents[1]

# The wheel carries the checkout's notebooks, tables and sweeps inside the package.
IN_CHECKOUT = not (PACKAGE / "notebooks").is_dir()


def get_resource_path(name: str) -> Path:
    """The path of a packaged file or directory, given its `name` relative to the checkout."""
    return (PACKAGE.parent if IN_CHECKOUT else PACKAGE) / name


def get_data_directory() -> Path:
    """`TEXTDYN_DATA` if it is set, else `data` in a checkout, else the user's data directory."""
    if configured := os.environ.get("TEXTDYN_DATA"):
        return Path(configured).expanduser().resolve()
    return get_resource_path("data") if IN_CHECKOUT else user_data_path("textdyn")
