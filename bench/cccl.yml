# The newest CUB, which bench/run builds its rivals against.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cccl>=3.2
