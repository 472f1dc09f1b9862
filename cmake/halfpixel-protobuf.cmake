# What halfpixel::onnx links, both in this build and in a project that finds it installed.
find_package(PkgConfig REQUIRED)
pkg_check_modules(HALFPIXEL_PROTOBUF REQUIRED IMPORTED_TARGET protobuf-lite)
