"""Time `chemner extract` on a PDF, and on the same pages repeated to 50 and to 500.

Usage: python scripts/time_documents.py PAPER.pdf
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pypdfium2


def repeated(path, count, target):
    source, longer = pypdfium2.PdfDocument(path), pypdfium2.PdfDocument.new()
    longer.import_pages(source, [number % len(source) for number in range(count)])
    longer.save(target)


def main():
    with tempfile.TemporaryDirectory() as folder:
        document, output = Path(folder) / "long.pdf", Path(folder) / "out.csv"
        for count in (50, 500):
            repeated(sys.argv[1], count, document)
            command = [sys.executable, "-m", "chemner", "extract", document, "-o", output]
            with subprocess.Popen(command) as process:
                _, status, usage = os.wait4(process.pid, 0)
            seconds = (usage.ru_utime + usage.ru_stime) / count
            peak = usage.ru_maxrss // 1000
            print(f"{count} pages: status {status}, {seconds:.2f} core-s a page, {peak} MB at peak")


if __name__ == "__main__":
    main()
