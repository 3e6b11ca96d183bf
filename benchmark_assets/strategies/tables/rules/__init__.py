"""`rules`: filters rows and works out figures, with no model."""
