from benchmark_tasks.grading import is_correct
from benchmark_tasks.task import Task


def is_right(task: Task, reply: str) -> bool:
    return is_correct(task, reply, prose=True)
