"""What CellProfiler and the tools around it write."""
