"""What lets someone check the log without trusting its keeper."""
