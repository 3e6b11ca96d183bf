"""The report: tables worked out once, and shown as HTML, as Markdown and in the terminal."""
