"""Prints a row of the speed table for each job: the best of three turns on each side, and the gap in the answers."""

import os
import sys

# These would pin the peers' BLAS to an older processor.
for name in ["OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"]:
    os.environ.pop(name, None)

SUBJECTS = ["solving", "data", "sampling", "densities", "rules", "processes"]


def shown(seconds: float) -> str:
    scale, unit = (1, "s") if seconds > 0.1 else (1e3, "ms") if seconds > 1e-4 else (1e6, "µs")
    return f"{scale * seconds:.3g} {unit}"


def main() -> None:
    from job import timed

    print("| Job | Peer | Its time | Ours | Ratio | Target | Gap |\n|---|---|---|---|---|---|---|")
    for subject in SUBJECTS:
        for name, prepare in __import__(subject).JOBS.items():
            if not any(word in f"{subject} {name}" for word in sys.argv[1:] or [""]) or not (job := prepare()):
                continue
            turns = [(timed(job.ours), timed(job.peer)) for _ in range(3)]
            ours, peer = (min(turn[side][0] for turn in turns) for side in (0, 1))
            peer = min(job.peer_seconds(turn[1][1]) for turn in turns) if job.peer_seconds else peer
            ours, gap = ours / job.work_ratio, job.gap(turns[0][0][1], turns[0][1][1])
            cells = [name, job.peer_name, shown(peer), shown(ours), f"{peer / ours:.1f}", job.target, f"{gap:.0e}"]
            print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
