"""`files` and `files-free`: one agent keeps a folder of notes, and another answers from it.

The filing rules are one paragraph of the writer's prompt, and the only difference between the two. A model
that is held to a schema cannot call a tool, so the reader's steps have none. Outside programs such as
OpenClaw run their own loop, with the same tools and budget.
"""
