"""Imports a file's records: checks all of them in a draft, then appends them in batches."""
