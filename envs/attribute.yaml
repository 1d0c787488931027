channels:
  - conda-forge
dependencies:
  - python=3.11
  - numpy=2.4.6
  - pip=26.*
  - pip:
      - icu4py==1.2.0
      - kenlm==0.3.0
