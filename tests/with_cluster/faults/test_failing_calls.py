"""Whichever allocation, SQLite call or disk call fails, a command says so and harms nothing."""
import re
from collections import Counter

import pytest

from faults.errands import READERS, WRITERS
from faults.length import LONG_FORM
from faults.fault_injector import Sabotage
from support.program import RELEASE, SANITIZED

CAUSES = {"allocation": "out of memory|Cannot allocate memory",
          "sqlite": "disk I/O error",
          "disk": "disk I/O error|disk is full|Input/output error|No space left"}


@pytest.mark.parametrize("kind", CAUSES)
@pytest.mark.parametrize("name", WRITERS | READERS if LONG_FORM else
                         ["pass-that-prunes", "upgrade", "collect", "admit", "backup"])
def test_a_failing_call_is_named_and_harms_nothing(errand, name, kind):
    census = Sabotage(errand, kind)
    status, usual_output, _ = errand.attempt(census)
    assert status == 0 and census.count()
    usual_effect, calls, endings, faults = errand.effect(), census.count(), Counter(), []

    for turn, number in enumerate(census.sample(LONG_FORM or 2, name)):
        # A full disk stays full. The sanitizers watch the paths by which SQLite's errors return.
        sabotage = Sabotage(errand, kind, number, "errors" if turn % 3 == 2 else "error")
        errand.program = SANITIZED if kind == "sqlite" and turn % 5 == 4 else RELEASE
        status, output, errors = errand.attempt(sabotage)
        errand.program = RELEASE
        is_named = re.search(CAUSES[kind], errors)
        if (status == 1 or status == 2 and "could not open" in errors) and is_named:
            endings["errors"] += 1
        elif status == 0 and is_named and name in ("admit", "pass-that-prunes"):
            endings["warnings"] += 1  # The pod is answered, and the pass has done its work.
        elif status == 0 and errand.effect() == usual_effect and (
                name not in READERS or output.count("\n") == usual_output.count("\n")):
            endings["without effect"] += 1  # As when a checkpoint or a buffer can be done without.
        else:
            faults.append(f"{sabotage}: status {status}: {errors[:2000]}")
        errand.check_recovery()
    print(f"\n{name}: {endings.total()} of {calls} {kind} calls: {dict(endings)}")
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("name, calls", [("replay", slice(50)), ("prune", slice(-8, None))])
def test_a_failed_read_is_not_taken_for_an_empty_record(errand, name, calls):
    census = Sabotage(errand, "sqlite")
    errand.attempt(census)
    for number in range(1, census.count() + 1)[calls]:
        _, output, errors = errand.attempt(Sabotage(errand, "sqlite", number))
        assert "covers nothing" not in output + errors, number
