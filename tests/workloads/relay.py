"""Threads that act on lines from a named pipe, and otherwise sleep: relay.py PIPE

start NAME       starts a thread
rename OLD NEW   the main thread renames it, without waking it
burn NAME        it uses 0.2 s of CPU
stop NAME        it ends
"""

import queue
import sys
import threading
import time
from pathlib import Path


def serve(orders):
    while orders.get() == "burn":
        end = time.thread_time() + 0.2
        while time.thread_time() < end:
            pass


def main():
    threads = {}
    with open(sys.argv[1]) as pipe:
        for line in pipe:
            order, name, *new_name = line.split()
            if order == "start":
                orders = queue.SimpleQueue()
                thread = threading.Thread(target=serve, args=[orders], daemon=True)
                thread.start()
                threads[name] = (thread.native_id, orders)
            tid, orders = threads[name]
            if order in ("start", "rename"):
                Path(f"/proc/self/task/{tid}/comm").write_text((new_name or [name])[0])
            else:
                orders.put(order)


main()
