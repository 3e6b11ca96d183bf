"""The guide: what to use for each kind of data, question and device."""
