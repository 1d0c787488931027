channels:
  - conda-forge
dependencies:
  - python=3.11
  - numpy=2.4.6
  - scipy=1.17.1
  - pysoundfile=0.14.0
  - pip=26.*
  - pip:
      - kaldi-native-fbank==1.23.0
      - onnxruntime-gpu[cuda,cudnn]==1.32.0
      - tokenizers==0.23.3
