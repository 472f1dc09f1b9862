find_package(nlohmann_json REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(halfpixel_models STATIC ${sources})
add_library(halfpixel::models ALIAS halfpixel_models)
set_target_properties(halfpixel_models PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_NAME models)
target_link_libraries(halfpixel_models PUBLIC halfpixel $<BUILD_INTERFACE:halfpixel_internals>
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
