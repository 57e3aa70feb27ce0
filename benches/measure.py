"""Prints the tables named on the command line, or all. `benches/run` prepares for this and starts it."""

import sys
import tempfile
from pathlib import Path

import editor
import growth
import peers

TABLES = {"peers": peers.measure, "growth": growth.measure, "editor": editor.measure}

if __name__ == "__main__":
    for table in sys.argv[1:] or TABLES:
        with tempfile.TemporaryDirectory() as scratch:
            TABLES[table](Path(scratch))
