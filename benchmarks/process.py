"""What Linux says of a process."""

import os
import re
from pathlib import Path


def resident_mb(process):
    return _figure(process, "status", "VmRSS") / 1000


def written_bytes(process):
    """Without the file system's own journal."""
    return _figure(process, "io", "write_bytes")


def cpu_s(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def open_files(process):
    return len(list(Path(f"/proc/{process.pid}/fd").iterdir()))


def _figure(process, file, name):
    return int(re.search(rf"^{name}:\s+(\d+)", Path(f"/proc/{process.pid}/{file}").read_text(), re.M)[1])
