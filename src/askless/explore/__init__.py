"""Looking at items, and finding them by likeness, class, strangeness or text."""
