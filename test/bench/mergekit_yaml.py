"""Runs mergekit-yaml with these arguments, and prints its peak memory."""

import json
import resource
import sys

from mergekit.scripts.run_yaml import main

main(sys.argv[1:], standalone_mode=False)
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(json.dumps({"peakMemoryBytes": peak}))
