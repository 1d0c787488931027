# Snakemake reads this for every run of the workflow. Bedside decides what is out of date, keeps its own lock,
# and trusts no output without its provenance record, so Snakemake's own means of doing these are off.
rerun-triggers: mtime
drop-metadata: true
rerun-incomplete: true
nolock: true
keep-going: true
scheduler: greedy
max-jobs-per-timespan: 1000/1s
