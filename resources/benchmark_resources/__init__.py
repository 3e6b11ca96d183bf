"""The outside world: model endpoints, the gateway to them, and the ledger."""
