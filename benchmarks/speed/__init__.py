"""Time and memory, through Python, the command line, HTTP and the page."""
