from benchmark_assets.runner.identity import model_identity
from benchmark_partitions.study import Study
from benchmark_tasks.files import digest


def judge_digest(study: Study) -> str:
    """Covers all that could change a verdict, apart from the task and the reply."""
    return digest(model_identity(study.every_model[study.role("judge")]))
