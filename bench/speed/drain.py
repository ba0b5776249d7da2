# Prints the lines a second that Drain3 mines from "job<TAB>text" rows: with one miner, or with a new one for each job.
import sys
import time

from drain3 import TemplateMiner
from drain3.template_miner_config import TemplateMinerConfig

path, mode, patience = sys.argv[1], sys.argv[2], float(sys.argv[3])
rows = [line.rstrip("\n").split("\t", 1) for line in open(path, errors="replace", newline="\n")]
miner, last, mined = None, None, 0
started = time.perf_counter()
for job, text in rows:
    if miner is None or (mode == "each" and job != last):
        miner, last = TemplateMiner(config=TemplateMinerConfig()), job
    miner.add_log_message(text)
    mined += 1
    if mined % 1000 == 0 and time.perf_counter() - started > patience:
        break
print(mined / (time.perf_counter() - started))
