"""The one log line that says what was read."""

import logging
from collections.abc import Sequence

_logger = logging.getLogger(__name__)


def log_summary(summary: str, skipped: Sequence[str]) -> str:
    """Log and return `summary` with the `skipped` files or lines, which make it a warning."""
    if skipped:
        summary += "; skipped " + ", ".join(skipped[:10])
    if skipped[10:]:
        summary += f" and {len(skipped) - 10:,} more"
    _logger.log(logging.WARNING if skipped else logging.INFO, summary)
    return summary
