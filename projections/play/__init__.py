"""What one shoe's events add up to: its summary and its findings."""
