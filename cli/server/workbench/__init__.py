"""The workbench: pages, rendered on the server, over the same actions and reports as commands."""
