"""Runs one fake. Each line on standard input calls one of its methods, and is answered with one line."""

import importlib
import json
import os
import sys

from tests.sources.fakes.press import Press

kind, press, options = sys.argv[1], json.loads(sys.argv[2]), json.loads(sys.argv[3])
device = importlib.import_module(f"tests.sources.fakes.{kind}").Device(Press(**press), **options)
print(json.dumps(device.address), flush=True)
for line in sys.stdin:
    name, *arguments = json.loads(line)
    with device.lock:
        print(json.dumps(getattr(device, name)(*arguments)), flush=True)
os._exit(0)  # its threads serve for ever
