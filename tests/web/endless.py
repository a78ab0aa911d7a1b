"""A system whose attack never ends. It keeps a file growing, to show whether it is still running."""

import os
import time
from pathlib import Path

from thwack.engine import Attack, Creature, System


class Idler(Creature):
    out = False


def resolve(table, attacker, attack, target):
    with Path(os.environ["THWACK_DATA_DIR"], f"{attacker.name}.pulse").open("ab", buffering=0) as pulse:
        while True:
            pulse.write(b".")
            time.sleep(0.01)


SYSTEM = System(name="endless", title="Endless", creature=Idler, attack=Attack, resolve=resolve, rules=(), rolls=())
