"""A model that ctxbench fetches, converts and serves itself, with llama.cpp."""
