channels:
  - conda-forge
dependencies:
  - python=3.11
  - numpy=2.4.6
  - pip=26.*
  - pip:
      - charset-normalizer==3.5.3
      - python-calamine==0.12.0
