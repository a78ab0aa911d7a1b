"""The balance lab: compare options, sweep and tune numbers, and simulate battles."""

from thwack.lab.battles import simulate
from thwack.lab.comparing import Comparison, compare
from thwack.lab.sweeping import Sweep, sweep
from thwack.lab.tuning import Tuning, tune
from thwack.simulation.replay import Replay
from thwack.simulation.results import Simulation

__all__ = ["Comparison", "Replay", "Simulation", "Sweep", "Tuning", "compare", "simulate", "sweep", "tune"]
