# The newest dependencies from conda-forge; docs/install.md says how to build with them.
name: halfpixel
channels:
  - conda-forge
dependencies:
  - cxx-compiler
  - cmake
  - ninja
  - pkg-config
  - libhwy>=1.4
  - nlohmann_json
  - rapidjson
  - catch2>=3
  - libjpeg-turbo
  - libpng
  - zlib
  - libdeflate
  - isa-l
  - libtiff
  - libwebp-base
  - giflib
  - libmd
  - libprotobuf
  - flatbuffers
  - libopencv>=5
  - python
  - nanobind
  - numpy
  - pillow
  - pytest
