from pathlib import Path

from benchmark_assets.runner.identity import model_identity
from benchmark_partitions.study import Study
from benchmark_tasks.code_digest import own_digest
from benchmark_tasks.data.files import digest, file_digest


def model_digest(study: Study) -> str:
    return digest(model_identity(study.every_model[study.role("judge")]))


def judge_digest(study: Study) -> str:
    """Covers all that could change a verdict or the trust in it, apart from the task and the reply."""
    here = Path(__file__).parent
    texts = [file_digest(file) for file in (*sorted(here.glob("prompts/*.txt")), here / "cases.yaml")]
    code = [
        own_digest("benchmark_assets.runner.judge.grading"),
        own_digest("benchmark_tasks.grading.replies"),
    ]
    return digest([model_digest(study), texts, code])
