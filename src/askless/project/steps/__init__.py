"""The steps that people take: answering, editing classes, writing notes and undoing."""
