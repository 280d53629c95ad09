"""Scans one share of a large project, from standard input to standard output."""

import gc
import pickle
import sys

from transforms.audit.scan import scan_all

gc.disable()
pickle.dump(scan_all(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
