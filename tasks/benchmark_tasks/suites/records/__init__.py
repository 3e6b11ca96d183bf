"""The `records` suite kind: named, dated records that list each other."""
