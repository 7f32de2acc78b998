"""Give each of three local agents a third of the digit classes: python deal.py FOLDER"""

import sys
from pathlib import Path

from farshore.local.demo.digits import deal

deal(Path(sys.argv[1]), {"agent-1": [0, 1, 2], "agent-2": [3, 4, 5], "agent-3": [6, 7, 8, 9]})
