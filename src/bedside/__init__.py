"""Who said what, the pauses and the empathic moments in recorded clinical conversations."""

import os

__version__ = "0.1.0"

# Libraries read these on import, so they are set before any of them loads.
os.environ.update(
    ORT_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    PYANNOTE_METRICS_ENABLED="0",
)
