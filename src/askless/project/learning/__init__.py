"""The loop of asking and learning, and the strategy and learner that it uses."""
