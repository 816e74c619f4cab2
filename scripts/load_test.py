"""Start a server on loopback, and have eight clients use it for a while. Linux only.

Usage: python scripts/load_test.py LONG.pdf [SECONDS]
One client keeps sending the long PDF; the others send text, an image and a one-page PDF.
"""

import json
import re
import socket
import statistics
import subprocess
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SECONDS = int(sys.argv[2]) if len(sys.argv) > 2 else 60
EXAMPLES = Path(__file__).parent.parent / "examples"


def post(url, body):
    headers = {"Content-Type": "application/json"} if url.endswith("tag") else {}
    start = time.perf_counter()
    with urllib.request.urlopen(urllib.request.Request(url, body, headers), timeout=300) as answer:
        answer.read()
    return time.perf_counter() - start


def client(url, body, end):
    """An answer that is not a success raises, and so ends the test."""
    times = []
    while time.monotonic() < end:
        times.append(post(url, body))
    return times


def megabytes(process):
    return (
        int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])
        // 1000
    )


def main():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    requests = {
        "sentence": ("tag", json.dumps({"text": "We dried ethyl acetate over MgSO4."}).encode(), 4),
        "image": ("recognize", (EXAMPLES / "caffeine.png").read_bytes(), 2),
        "one page": ("extract", (EXAMPLES / "paper.pdf").read_bytes(), 1),
        "long PDF": ("extract", Path(sys.argv[1]).read_bytes(), 1),
    }
    server = subprocess.Popen([sys.executable, "-m", "chemner", "serve", "--port", str(port)])
    try:
        time.sleep(6)
        end = time.monotonic() + SECONDS
        with ThreadPoolExecutor(8) as threads:
            running = {
                name: [
                    threads.submit(client, f"http://127.0.0.1:{port}/api/{route}", body, end)
                    for _ in range(count)
                ]
                for name, (route, body, count) in requests.items()
            }
            for _ in range(12):
                time.sleep(SECONDS / 12)
                print(f"{megabytes(server)} MB")
        for name, futures in running.items():
            times = sorted(1000 * seconds for future in futures for seconds in future.result())
            spread = f"median {statistics.median(times):.0f} ms, slowest {times[-1]:.0f} ms"
            print(f"{name}: {len(times)} answers, {spread}")
    finally:
        server.terminate()


if __name__ == "__main__":
    main()
