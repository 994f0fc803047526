"""How many faults to try, and which. faults.mk sets both for the long forms."""
import os
import random

LONG_FORM = int(os.environ.get("PLIMSOLL_FAULTS", 0))
SEED = os.environ.get("PLIMSOLL_SEED", "1")


def rng_for(name):
    return random.Random(f"{SEED} {name}")
