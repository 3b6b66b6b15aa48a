"""All that is needed only to open the projects and models of earlier formats.

`migration.py` brings a store up to date, `reading.py` reads data by the rules of its time, and
`models.py` loads what predicts. The layers below take these as rules and classes, and know of no
format. Nothing here may change its results.
"""
