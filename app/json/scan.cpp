#include "json/scan.hpp"

#include <nlohmann/json.hpp>

namespace halfpixel::json {

nlohmann::ordered_json to_json(const io::Grid& grid) {
  nlohmann::ordered_json result;
  for (const char* key : {"spacing", "unit", "origin", "direction"}) result[key] = nullptr;
  if (!grid.spacing.empty()) result["spacing"] = grid.spacing;
  if (!grid.unit.empty()) result["unit"] = grid.unit;
  if (grid.origin.empty()) return result;
  result["origin"] = grid.origin;
  result["direction"] = grid.direction;
  return result;
}

}  // namespace halfpixel::json
