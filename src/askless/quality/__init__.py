"""How far the result can be trusted."""
