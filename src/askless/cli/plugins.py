"""The command that lists what askless can use."""


def plugins() -> None:
    """List the strategies, and whatever other packages have added."""
    from askless.api.plugins import listed

    for line in listed():
        print(line)


COMMANDS = [plugins]
