"""What earlier releases pickled, in today's form. The library migrates the model's own bytes."""

from typing import Any


def take_notes_of_version_1(state: dict[str, Any]) -> dict[str, str]:
    """Remove what the estimator knew of its data, and give it as a model file had it."""
    if isinstance(solver := state.get("solver"), str) and solver == "by-size":
        state["solver"] = "auto"
    notes = {f"reading.{key}": text for key, text in state.pop("_reading", {}).items()}
    return notes | {"series_length": str(state.pop("n_features_in_", state.pop("_length", 0)))}
