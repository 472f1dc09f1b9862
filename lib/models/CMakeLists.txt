find_package(nlohmann_json REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(halfpixel_models STATIC ${sources})
set_target_properties(halfpixel_models PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(halfpixel_models PUBLIC halfpixel_internals
  PRIVATE nlohmann_json::nlohmann_json)
