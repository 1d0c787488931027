"""Stage: the pause paper's 85 features for each half second."""
