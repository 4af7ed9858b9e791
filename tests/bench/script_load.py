"""Keeps the interpreter and its C modules busy: script_load.py SECONDS"""

import json
import re
import sys
import time

rows = [{"id": number, "name": f"row {number * 7919 % 1000}"} for number in range(2000)]
deadline = time.monotonic() + float(sys.argv[1])
while time.monotonic() < deadline:
    text = json.dumps(sorted(rows, key=lambda row: row["name"]))
    re.findall(r"row \d+5", text)
    json.loads(text)
