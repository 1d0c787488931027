channels:
  - conda-forge
dependencies:
  - python=3.11
  - numpy=2.4.6
  - pysoundfile=0.14.0
  - pip=26.*
  - pip:
      - charset-normalizer==3.5.3
      - empath==0.89
      - onnxruntime==1.32.0
      - python-calamine==0.12.0
      - tokenizers==0.23.3
