"""Gets the public sets from their authors, and lays them out for the suites."""
