"""Results going out: tables, the model's bundle, and other tools' formats."""
