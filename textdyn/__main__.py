"""The process behind `textdyn` and `python -m textdyn`."""

import gc
import sys

from textdyn.cli import main


def run() -> int:
    """Run the command, without the start-up and exit costs that a short process can spare."""
    # Notebooks bring in jsonschema, which would spend a second on this optional parser of IRIs.
    sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]
    # Imports make many objects and little garbage, and at exit nothing needs collecting.
    gc.set_threshold(50_000)
    status = main()
    gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(run())
