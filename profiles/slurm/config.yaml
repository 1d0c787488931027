# Account, partition and GPU are Bedside's settings, under `slurm`. Memory and time come from the rules.
executor: slurm
jobs: 200
retries: 2
latency-wait: 60
slurm-init-seconds-before-status-checks: 10
