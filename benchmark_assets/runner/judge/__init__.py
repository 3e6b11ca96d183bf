"""The judge of open answers, and the test that it has to pass."""
