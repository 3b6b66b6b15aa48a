"""Labels from elsewhere, which a project starts from. See docs/guesses.md."""
