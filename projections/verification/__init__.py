"""`verify`. Start at `verdict`, which combines the checks."""
