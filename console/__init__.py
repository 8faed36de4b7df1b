"""The built-in NES: batched, headless, drawn only on request."""
