"""How fast the next abstract comes in a project with 500 PDFs of 2 MB, and in one with none."""

import random
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from corpora import CORPORA
from projects import mixed, read_on, serving
from runs import print_table

import pubsift

RECORDS, FILES, SIZE, TURNS = 5000, 500, 2_000_000, 300


def fill(project: pubsift.Project, folder: Path) -> float:
    """Attach real PDFs, each padded in its own way. Give the CPU seconds that one takes."""
    real, rng = [path.read_bytes() for path in CORPORA.glob("fulltext/*.pdf")], random.Random(0)
    seconds, path = 0.0, folder / "article.pdf"
    for number in range(1, FILES + 1):
        content = real[number % len(real)]
        padding = rng.randbytes((SIZE - len(content)) // 2).hex().encode()
        path.write_bytes(
            content + b"\n%" + padding + b"\n" + content[content.rindex(b"startxref") :]
        )
        start = time.process_time()
        assert project.full_texts.add(path, paper=number).having("attached")
        seconds += time.process_time() - start
    return seconds / FILES


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        plain, heavy = Path(folder, "plain.pubsift"), Path(folder, "heavy.pubsift")
        with pubsift.Project(plain) as project:
            project.add(mixed(RECORDS))
        with pubsift.Project(shutil.copy(plain, heavy)) as project:
            each = fill(project, Path(folder))
        with serving(plain) as one, serving(heavy) as other:
            servers = [(page, [], psutil.Process(server.pid)) for server, page in (one, other)]
            while sum(read_on(*server)[1] for server in servers):
                time.sleep(0.2)
            # The two take turns, so that whatever else the machine does slows both alike.
            times = np.array([[read_on(*server)[0] for server in servers] for _ in range(TURNS)])
        rows = [
            [
                name,
                f"{path.stat().st_size / 1e6:,.0f} MB",
                *(f"{np.percentile(own, share):.0f} ms" for share in (50, 95)),
                f"{max(memory) / 1e6:,.0f} MB",
            ]
            for name, path, own, (_, memory, _) in zip(
                ("none", FILES), (plain, heavy), times.T, servers, strict=True
            )
        ]
    print_table(["PDFs", "the file", "median", "95th percentile", "the server's memory"], rows)
    print(f"Reading and storing one PDF takes {each:.2f} s of CPU time.")
