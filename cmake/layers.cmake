# A layer is a folder of lib/ that sees only its own headers and those of the layers that it uses.
# Each has an include folder of its own, which holds nothing but a link to it.

# add_layer(NAME OBJECT|STATIC USES...) makes halfpixel_NAME, which compiles the folder, and two
# targets for its headers: halfpixel_NAME_alone, and halfpixel_NAME_headers with all that it uses.
function(add_layer name kind)
  set(folder ${PROJECT_SOURCE_DIR}/lib/${name})
  set(headers ${CMAKE_BINARY_DIR}/halfpixel-layers/${name})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${folder} ${headers}/${name} SYMBOLIC)
  add_library(halfpixel_${name}_alone INTERFACE)
  target_include_directories(halfpixel_${name}_alone INTERFACE ${headers})

  list(TRANSFORM ARGN REPLACE "(.+)" "halfpixel_\\1_headers" OUTPUT_VARIABLE used)
  add_library(halfpixel_${name}_headers INTERFACE)
  target_link_libraries(halfpixel_${name}_headers INTERFACE halfpixel_${name}_alone ${used})

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(halfpixel_${name} ${kind} ${sources})
  set_target_properties(halfpixel_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_features(halfpixel_${name} PRIVATE cxx_std_20)
  target_compile_options(halfpixel_${name} PRIVATE -fno-semantic-interposition)
  target_include_directories(halfpixel_${name} PRIVATE ${PROJECT_SOURCE_DIR}/lib/include)
  target_link_libraries(halfpixel_${name} PRIVATE $<BUILD_INTERFACE:halfpixel_${name}_headers>)
  set_property(GLOBAL APPEND PROPERTY halfpixel_layers halfpixel_${name})
endfunction()
