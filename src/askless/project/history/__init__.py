"""The log of steps, and the state that they add up to."""
