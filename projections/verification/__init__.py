"""Verify a store or a bundle by recomputing its hashes, decisions and views."""
