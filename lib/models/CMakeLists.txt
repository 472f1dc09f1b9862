find_package(nlohmann_json REQUIRED)

add_layer(models STATIC plan)
optimise_lightly(halfpixel_models)
add_library(halfpixel::models ALIAS halfpixel_models)
set_target_properties(halfpixel_models PROPERTIES EXPORT_NAME models)
target_link_libraries(halfpixel_models
  INTERFACE halfpixel $<BUILD_INTERFACE:halfpixel_models_alone> $<BUILD_INTERFACE:halfpixel_upper_layers>
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
