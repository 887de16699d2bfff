"""Use cases, free of click and HTTP, so that a command and a page can both call them."""
