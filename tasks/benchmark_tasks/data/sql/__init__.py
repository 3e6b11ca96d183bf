"""Read-only SQL on records, under the names that their source gave them."""
