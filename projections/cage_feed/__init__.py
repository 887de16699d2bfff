"""The cage feed: money records as CloudEvents, in a sequence with no gaps."""
