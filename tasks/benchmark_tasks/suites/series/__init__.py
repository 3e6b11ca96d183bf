"""Readings over time, with questions whose answers are computed."""
