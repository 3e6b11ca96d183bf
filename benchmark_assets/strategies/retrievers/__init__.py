"""Lets a retriever that was not written for ctxbench act as a strategy."""
