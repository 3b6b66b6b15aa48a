"""Which answers are fair evidence about the pool, and which were picked. See docs/auto.md.

`questions` notes what askless has asked, so that an answer's entry can say so. `sorting` goes
through the answers in groups, and `evidence` judges a group whose entries do not settle it.
"""
