"""A study's home: the folder of its results, and the study that it remembers."""
