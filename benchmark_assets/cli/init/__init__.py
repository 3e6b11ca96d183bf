"""The first study, which `ctxbench init` writes."""
