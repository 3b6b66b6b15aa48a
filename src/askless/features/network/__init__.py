"""Images as a pretrained network sees them.

A network is slow, so its features join a transform later than the others: `choice` says which
network it will be, `fitting` decides how much of it the machine can afford, and `joined` is the
result. Only `running` imports PyTorch.
"""
