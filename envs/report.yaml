channels:
  - conda-forge
dependencies:
  - python=3.11
  - jinja2=3.1.6
