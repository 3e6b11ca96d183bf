"""A study on many machines. Nothing here imports Dagster, and only a fleet needs the extra."""
