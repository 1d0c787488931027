channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip=26.*
  - pip:
      - praatio==6.2.2
      - pympi-ling==1.71
      - webvtt-py==0.6.0
