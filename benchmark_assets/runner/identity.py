"""What of a model could change its reply."""

from benchmark_partitions.models import Model
from benchmark_resources.models.embedded.weights import fingerprint

# These settings change what a call costs or how it travels, and never what the model is asked.
_NO_BEARING = {"price", "timeout", "concurrency", "api_key_env", "process", "stream", "embedded", "file"}


def model_identity(model: Model) -> dict[str, object]:
    """Settings at their defaults are left out, so that a new setting does not undo finished work."""
    return {
        "model": model.model_dump(mode="json", exclude=_NO_BEARING, exclude_defaults=True),
        "weights": model.embedded and fingerprint(model),
    }
