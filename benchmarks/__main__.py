import argparse
from importlib import import_module
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from gammon.files import write_whole
from gammon.machine import hardware

RESULTS = Path(__file__).with_name("results.csv")
SECTIONS = ("interfaces", "players", "ddpg", "scale")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Time gammon beside its peers.")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS, help="time just these sections")
    for section in parser.parse_args().only:
        with threadpool_limits(1):
            rows = pd.DataFrame(import_module(f"benchmarks.{section}").measure())
        print(rows.assign(ratio=rows["ours"] / rows["peer"]).round(2).to_string(index=False), flush=True)
        others = [pd.read_csv(RESULTS).query("section != @section")] if RESULTS.exists() else []
        table = pd.concat([*others, rows.assign(section=section, hardware=hardware())])
        write_whole(RESULTS, table.round(3).to_csv(index=False, lineterminator="\n"))
