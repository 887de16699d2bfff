"""Input and output: commands, file readers, renderers, the HTTP server and the simulator."""
