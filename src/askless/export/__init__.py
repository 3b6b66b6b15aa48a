"""Results going out: tables, saved models, and other tools' formats."""
