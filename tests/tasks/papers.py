"""Writes documents for tests, and takes them through a suite's stages."""

import yaml
from fpdf import FPDF
from PIL import Image

from benchmark_tasks.suites.documents.suite import DocumentsSuite
from benchmark_tasks.suites.folder import SuiteFolder


def passages(path, **settings):
    return DocumentsSuite(kind="documents", data=path, **settings).capture().records


def written(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


class Made:
    """A suite's tasks and stores, by way of its snapshot."""

    def __init__(self, home, data, tasks=None, seed=0, **settings):
        if isinstance(tasks, list):
            rows = [{"id": f"q{at}", "question": "What?", **row} for at, row in enumerate(tasks, 1)]
            tasks = written(home / "tasks.yaml", yaml.safe_dump(rows))
        self.suite = DocumentsSuite(kind="documents", data=data, tasks=tasks, **settings)
        folder = SuiteFolder(home / ".suite")
        folder.capture(self.suite)
        folder.promote(self.suite)
        self.manifest = folder.build(self.suite, seed)
        self.tasks = folder.tasks(self.manifest)
        self.warnings = " ".join(self.manifest.warnings)
        self.stores = {entry.name: folder.store(entry) for entry in self.manifest.stores}

    def unverified(self):
        return [
            problem
            for name, store in self.stores.items()
            for problem in self.suite.verify(store, [task for task in self.tasks if task.store == name])
        ]


def write_pdf(path, *pages, password=None, footer=""):
    """A page is a list of paragraphs. `# ` starts a heading, and `SCAN` is a picture that fills the page."""
    pdf = FPDF()
    pdf.set_auto_page_break(False)
    if password is not None:
        pdf.set_encryption(owner_password="owner", user_password=password)
    for number, page in enumerate(pages, 1):
        pdf.add_page()
        for text in page:
            if text == "SCAN":
                pdf.image(Image.new("L", (40, 56), 200), 0, 0, 210, 297)
                continue
            marks, _, heading = text.partition(" ") if text.startswith("#") else ("", "", "")
            pdf.set_font("helvetica", size=22 - 4 * len(marks) if marks else 10)
            pdf.multi_cell(120, 9 if marks else 4.5, heading or text, align="L", new_x="LMARGIN")
            pdf.ln(4)
        if footer:
            pdf.set_font("helvetica", size=8)
            pdf.text(10, 285, footer.format(number))
    path.parent.mkdir(parents=True, exist_ok=True)
    pdf.output(path)
    return path
