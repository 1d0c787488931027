"""Snakemake's own command, without its SLURM plugins in a local run, and without two seconds of waiting."""

import gc
import pkgutil
import sys
import threading

if __name__ == "__main__":
    if not any(word.startswith(("--profile", "--executor", "--slurm", "-e")) for word in sys.argv):
        # Merely loading them runs `scontrol`, which connects to the cluster's controller or looks for one by DNS.
        every = pkgutil.iter_modules
        pkgutil.iter_modules = lambda path=None, prefix="": (
            m for m in every(path, prefix) if "plugin_slurm" not in m.name
        )
    gc.disable()  # its imports make a million objects, all of which stay
    from snakemake.cli import main

    gc.freeze()
    gc.set_threshold(50_000)  # so does its graph of jobs
    gc.enable()
    try:
        main()
    finally:
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):  # the scheduler's, set to look for jobs again in a second
                thread.cancel()
        gc.freeze()
