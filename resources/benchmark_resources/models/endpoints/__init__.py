"""Model endpoints: what is sent to them, what they use and cost, and how they fail."""
