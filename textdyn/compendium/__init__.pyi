from .claims import (
    VERDICTS as VERDICTS,
    Claim as Claim,
    scoreboard as scoreboard,
    share_error as share_error,
)
from .lab import Lab as Lab
