"""`python -m tuneblas` is the `tuneblas` command."""

import os
import signal
import subprocess
import sys

from ._commands import COMMAND

# On Windows exec() would return to the shell while the command still runs.
if sys.platform == "win32":
    # The command gets Ctrl-C too, and saves its work. On a KeyboardInterrupt, call() would kill it first.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call([COMMAND, *sys.argv[1:]]))
os.execv(COMMAND, [str(COMMAND), *sys.argv[1:]])
