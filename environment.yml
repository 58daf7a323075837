# All that the library, the program and the tests need, for a build without root:
#   micromamba create -f environment.yml && micromamba activate shapejit
name: shapejit
channels: [conda-forge, nodefaults]
dependencies:
  - cxx-compiler
  - c-compiler
  - sysroot_linux-64 2.28
  - cmake
  - ninja
  # Libraries. scripts/build-wheel finds their licence notices by itself.
  - llvmdev >=19
  - zlib
  - zstd
  - liblzma-devel
  - libsndfile
  - libmagic
  - fast_float
  - libxml2-devel
  - sqlite
  - fmt
  - cli11
  - eigen
  - nlohmann_json
  - xxhash
  - libutf8proc
  # For the tests and the Python package.
  - gtest
  - python >=3.11,<3.14
  - pip
