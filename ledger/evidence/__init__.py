"""Exports, proofs and checks that let someone test the log without trusting its owner."""
