#include <algorithm>
#include <filesystem>

#include "io/input.hpp"
#include "plan/reading.hpp"
#include "support/catch.hpp"

namespace halfpixel::io {

TEST_CASE("the header and the rows, in any portions, are those of the whole file") {
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator("tests/cli/readers/files")) {
    ++files;
    for (const std::string_view reader : reader_names()) {
      const std::string path = entry.path();
      INFO(path << " by " << reader);
      const ReadOptions options{.reader = std::string(reader), .orient = false};
      const Tensor whole = read_file(path, options).tensor;
      const Header header = read_header(path, options);
      REQUIRE(header.shape == whole.shape());
      REQUIRE(header.dtype == whole.dtype());

      const std::int64_t height = header.shape[0];
      for (const std::int64_t portion : {1, 3, 5}) {
        InputFile file(path, options);
        Tensor rows(header.dtype, header.shape);
        for (std::int64_t y = 0; y < height; y += portion) {
          file.read_rows(std::min(portion, height - y),
                         rows.data() + (y * rows.byte_size() / height));
        }
        CHECK(std::equal(rows.data(), rows.data() + rows.byte_size(), whole.data()));
      }
    }
  }
  CHECK(files > 70);
}

}  // namespace halfpixel::io
