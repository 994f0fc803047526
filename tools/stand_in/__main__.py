"""Stands in for the machine controllers, the cloud and the kubelets of a local control plane."""
import argparse
from pathlib import Path

from stand_in.api import Api, ApiError
from stand_in.cues import CUE_WORDS, parse_cue
from stand_in.machines import API_GROUPS, StandIn


def main() -> None:
    parser = argparse.ArgumentParser(prog="stand_in", description=__doc__)
    parser.add_argument("kubeconfig", type=Path, help="as tools/control-plane wrote it")
    parser.add_argument("--management", type=Path, metavar="KUBECONFIG",
                        help="a separate control plane that holds the Machines")
    parser.add_argument("--api-group", action="append", metavar="GROUP",
                        help=f"where the Machines are; by default {' and '.join(API_GROUPS)}")
    parser.add_argument("--cue", type=parse_cue, action="append", default=[],
                        metavar="NAME:CUE,...",
                        help=f"how the group of that name behaves: {', '.join(CUE_WORDS)}; "
                             "SECONDS may be inf")
    parser.add_argument("--once", action="store_true", help="make one round and exit")
    flags = parser.parse_args()
    try:
        stand_in = StandIn(Api(flags.kubeconfig, "stand-in"), dict(flags.cue),
                           flags.management and Api(flags.management, "stand-in"),
                           tuple(flags.api_group or API_GROUPS))
        if flags.once:
            stand_in.step()
        else:
            stand_in.run()
    except (ApiError, OSError, ValueError) as error:
        parser.exit(1, f"{parser.prog}: {error}\n")
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
