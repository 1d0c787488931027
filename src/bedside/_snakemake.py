"""Snakemake's own command, less two seconds of waiting that would be a good part of a short run."""

import gc
import threading

if __name__ == "__main__":
    gc.disable()  # its imports make a million objects, all of which stay
    from snakemake.cli import main

    gc.freeze()
    gc.enable()
    try:
        main()
    finally:
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):  # the scheduler's, set to look for jobs again in a second
                thread.cancel()
        gc.freeze()
