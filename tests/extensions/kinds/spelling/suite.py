from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.record import UNDATED, Record
from benchmark_tasks.data.snapshot import not_empty
from benchmark_tasks.data.text import read_text
from benchmark_tasks.grading import is_correct
from benchmark_tasks.suites.suite import Built, Scaled, Suite
from benchmark_tasks.suites.task import Task


class Spelling(Suite):
    """Asks for each word of a file backwards."""

    default_strategies = ("none", "oracle")
    record_unit = "words"

    def capture(self):
        return Capture([Record(word, "word", word, UNDATED) for word in read_text(self.data, 1).split()], {})

    def checks(self):
        return {"not_empty": not_empty}

    def build(self, snapshot, records, seed):
        tasks = [
            Task(id=word, type="text", question=f"Reverse {word}.", answer=(word[::-1],), cluster=word)
            for word in (record.name for record in records)
        ]
        return Built(tasks, [Scaled(len(records), records, labels=())], warnings=())

    def verify(self, store, tasks):
        return [task.id for task in tasks if task.answer != (task.id[::-1],)]

    def grade(self, task, reply, snapshot):
        return is_correct(task, reply)

    def measure(self, task, played):
        return {"letters": len(task.id)}
