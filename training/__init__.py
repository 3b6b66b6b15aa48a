"""Trains the network that ships in `askless.segmentation.network`. See README.md."""
