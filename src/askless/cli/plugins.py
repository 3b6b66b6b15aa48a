"""The command that lists what askless can use."""


def plugins() -> None:
    """List the strategies, and the readers and encoders that other packages have added."""
    from askless.api.plugins import listed

    for line in listed():
        print(line)


COMMANDS = [plugins]
