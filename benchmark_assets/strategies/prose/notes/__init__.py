"""`files` and `files-free`: one agent keeps a folder of notes, and another answers from it."""
