"""The ways in and out: commands, file readers, renderers, the HTTP server and the simulator."""
