from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest

from resources.rig import Rig
from scripted import ScriptedServer


@pytest.fixture
def rig(tmp_path: Path) -> Iterator[Rig]:
    with ScriptedServer() as server, ExitStack() as stack:
        yield Rig(tmp_path, server, stack)
