"""Cryptography with no database: the Merkle tree, signed notes and the key file."""
