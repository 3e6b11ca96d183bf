"""What of a model could change its reply, and what of a judge its verdicts."""

from benchmark_partitions.cells import Cell
from benchmark_partitions.models import Model
from benchmark_partitions.study import Study
from benchmark_resources.models.embedded.weights import fingerprint
from benchmark_tasks.data.code_digest import source_digest
from benchmark_tasks.data.files import digest

# These settings change what a call costs or how it travels, and never what the model is asked.
_NO_BEARING = {"price", "timeout", "concurrency", "api_key_env", "process", "stream", "embedded", "file"}


def model_identity(model: Model) -> dict[str, object]:
    """Settings at their defaults are left out, so that a new setting does not undo finished work."""
    return {
        "model": model.model_dump(mode="json", exclude=_NO_BEARING, exclude_defaults=True),
        "weights": model.embedded and fingerprint(model),
    }


def models_of(study: Study, cell: Cell, selects: bool = False) -> dict[str, str]:
    """Hashes the model, its settings and the device's limits, for each stage at which a cell calls one."""
    device = study.devices[cell.device].model_dump(mode="json", exclude_defaults=True)
    names = {"answer": cell.model} | ({"select": study.role("selector")} if selects else {})
    return {stage: digest([model_identity(study.every_model[name]), device]) for stage, name in names.items()}


def judge_model_digest(study: Study) -> str:
    return digest(model_identity(study.every_model[study.role("judge")]))


def judge_digest(study: Study) -> str:
    """Hashes all that could change a verdict or the trust in it, apart from the task and the reply."""
    code = source_digest("benchmark_assets.runner.judge", "benchmark_tasks.grading")
    return digest([judge_model_digest(study), code, study.roles.judge is None])
