"""What of a judge could change its verdicts."""

from benchmark_assets.runner.identity import model_identity
from benchmark_partitions.study import Study
from benchmark_tasks.data.code_digest import source_digest
from benchmark_tasks.data.files import digest


def model_digest(study: Study) -> str:
    return digest(model_identity(study.every_model[study.role("judge")]))


def judge_digest(study: Study) -> str:
    """Covers all that could change a verdict or the trust in it, apart from the task and the reply."""
    return digest([model_digest(study), source_digest(__package__, "benchmark_tasks.grading")])
