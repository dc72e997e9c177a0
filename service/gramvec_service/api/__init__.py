"""What the service offers: its routes, what callers send, and what they get back."""
