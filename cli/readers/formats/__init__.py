"""File formats: from bytes to rows of cells. Start at `contents`."""
