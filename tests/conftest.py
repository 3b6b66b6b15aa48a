import os

import pytest
from hypothesis import settings

pytest_plugins = ["serving"]

# Where the images extra is installed, only the tests of networks should run one.
os.environ["ASKLESS_NETWORK"] = "none"
# Tests import PyTorch before askless can say this, and they share the cores.
os.environ["OMP_WAIT_POLICY"] = "PASSIVE"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes to a file, and returns its path."""

    def write(content, name="t.csv"):
        file = tmp_path / name
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    return write
