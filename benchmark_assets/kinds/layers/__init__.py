"""Scenarios that show what each layer around a model adds."""
