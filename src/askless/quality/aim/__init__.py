"""Labels to a promised accuracy. docs/trust.md gives the method.

`evidence` alone decides whether the promise can be made. `costs` estimates the cheapest way there,
and `steering` writes that plan to the log; a bad estimate costs answers, and never the promise.
"""
