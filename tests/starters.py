"""Each system's starter roster."""

import thwack
from thwack.systems import find_system

SYSTEMS = ("sagas", "elemental", "rise", "hero", "d6")


def starter(system):
    return thwack.load(find_system(system).starter)
