"""Holds a cell's processes to a device's limits, and measures them."""
