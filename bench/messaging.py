"""Messages through a shared file, against a bare cache line, a Unix socket and memcpy."""
import json
import pathlib
import platform
import statistics

from timing import BUILD, run_once, show


def measure(wiring: pathlib.Path, coherence: str) -> None:
    printed = run_once([BUILD / "bench-messaging", wiring, coherence]).printed
    rounds = [json.loads(line) for line in printed.splitlines()]
    has_targets = coherence == "kept"

    def median(top: str, bottom: str = "") -> float:
        return statistics.median(float(one[top] / one.get(bottom, 1)) for one in rounds)

    print(f"messaging, coherence {coherence}")
    show("a 64-byte round trip, ns", 1e9 * median("ours"))
    show("a cache-line ping-pong, ns", 1e9 * median("line"))
    show("ours over a cache-line ping-pong", median("ours", "line"),
         most=1.5 if has_targets else None)
    show("a Unix socket's over ours", median("socket", "ours"), least=10 if has_targets else None)
    show("memcpy, GiB/s in each process", median("bytes", "memcpy") / 2 ** 30)
    for key, how in ("in_place", "read in place"), ("gather", "copied out"):
        show(f"all-gather, {how}: bytes received over that", median("memcpy", key),
             least=0.7 if has_targets else None)


def run(folder: pathlib.Path, _data: pathlib.Path | None) -> None:
    wiring = folder / "pair.csv"
    wiring.write_text("server,mpd\na,0\nb,0\n")
    measure(wiring, "kept")
    if platform.machine() == "x86_64":
        measure(wiring, "none")
