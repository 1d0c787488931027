"""What both detectors share when they learn: labels, folds, intervals and model folders."""
