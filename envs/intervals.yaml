channels:
  - conda-forge
dependencies:
  - python=3.11
  - librosa=0.11.0
  - numba=0.68.0
  - numpy=2.4.6
  - pysoundfile=0.14.0
