"""Runs a server, and kills its process group when it ends or Dormouse does, even by SIGKILL.

A script, started as the leader of a new group: watchdog.py DORMOUSE_PID COMMAND [ARGUMENT...]
"""

import os
import signal
import subprocess
import sys
import time

if __name__ == "__main__":
    server = subprocess.Popen(sys.argv[2:])
    while os.getppid() == int(sys.argv[1]) and server.poll() is None:
        time.sleep(0.2)
    os.killpg(os.getpid(), signal.SIGKILL)
