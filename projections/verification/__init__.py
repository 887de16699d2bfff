"""`verify`. Start at `log_check`, which combines the checks."""
