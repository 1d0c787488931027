"""Deciding what must run, and handing it to Snakemake."""
