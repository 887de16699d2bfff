"""Summarises and checks one shoe, so that reports need not read its events."""
