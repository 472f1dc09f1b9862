#pragma once

namespace halfpixel::diagnosis {

/// Running means, and sums of products about them.
struct Moments {
  double count = 0;
  double x = 0;
  double y = 0;
  double xx = 0;
  double xy = 0;
  double yy = 0;

  void add(double new_x, double new_y) {
    const double dx = new_x - x;
    const double dy = new_y - y;
    x += dx / ++count;
    y += dy / count;
    xx += dx * (new_x - x);
    xy += dx * (new_y - y);
    yy += dy * (new_y - y);
  }
};

}  // namespace halfpixel::diagnosis
