// Which pages a TIFF has, and whether they make one stack.
#include <algorithm>

#include "io/bytes.hpp"
#include "io/formats/tiff_description.hpp"
#include "io/formats/tiff_page.hpp"

namespace halfpixel::io {
namespace {

/// What the pages of a stack have in common.
struct PageKind {
  explicit PageKind(const Tiff& tiff)
      : width(tiff.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH, 0)),
        height(tiff.field<std::uint32_t>(TIFFTAG_IMAGELENGTH, 0)),
        channels(tiff.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1)),
        bits(tiff.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1)),
        format(tiff.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT)),
        photometric(tiff.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK)) {}

  bool operator==(const PageKind&) const = default;

  [[nodiscard]] bool has_lookup_table() const {
    return photometric == PHOTOMETRIC_PALETTE || photometric == PHOTOMETRIC_MINISWHITE;
  }

  std::uint32_t width;
  std::uint32_t height;
  int channels;
  int bits;
  int format;
  int photometric;
};

struct TiffPage {
  toff_t directory;
  PageKind kind;
  bool has_mask = false;
};

/// Masks and smaller copies, such as a thumbnail or a map's overviews, are not pages.
std::vector<TiffPage> list_pages(const Tiff& tiff) {
  const auto is = [&](std::uint32_t kind) {
    return (tiff.field<std::uint32_t>(TIFFTAG_SUBFILETYPE, 0) & kind) != 0;
  };
  std::uint16_t count = 0;
  std::uint64_t* offsets = nullptr;
  const bool has_children = TIFFGetField(tiff, TIFFTAG_SUBIFD, &count, &offsets) != 0;
  const bool starts_with_preview = is(FILETYPE_REDUCEDIMAGE);
  if (starts_with_preview && has_children)
    fail("is a camera's raw file, of which only a preview could be read");
  std::vector<TiffPage> pages{{TIFFCurrentDirOffset(tiff), PageKind(tiff)}};
  while (TIFFLastDirectory(tiff) == 0) {
    Tiff::forgive();
    if (TIFFReadDirectory(tiff) == 0) tiff.check(false);
    if (!is(FILETYPE_REDUCEDIMAGE | FILETYPE_MASK))
      pages.push_back({TIFFCurrentDirOffset(tiff), PageKind(tiff)});
    if (is(FILETYPE_MASK)) pages.back().has_mask = true;
  }
  if (starts_with_preview && pages.size() > 1) pages.erase(pages.begin());
  return pages;
}

void turn_to(const Tiff& tiff, const TiffPage& page) {
  Tiff::forgive();
  if (TIFFCurrentDirOffset(tiff) != page.directory &&
      TIFFSetSubDirectory(tiff, page.directory) == 0)
    tiff.check(false);
  Tiff::forgive();
  if (tiff.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH, 1) > 1)
    refuse_frames("a TIFF volume in one page");
}

struct TiffFile {
  explicit TiffFile(Source& bytes)
      : source(bytes), tiff(std::make_shared<Tiff>(&bytes, "rm")), pages(list_pages(*tiff)) {
    turn_to(*tiff, pages[0]);
    const std::optional<StackDescription> described = read_description(*tiff, std::ssize(pages));
    stack = described ? *described : undescribed_stack();
    if (stack.obstacle.empty()) stack.obstacle = obstacle();
  }

  /// Grey pages are slices. Those in colour are as often a document's, so they are never mixed.
  [[nodiscard]] StackDescription undescribed_stack() const {
    const PageKind& kind = pages[0].kind;
    if (pages.size() == 1) return {};
    if (kind.bits < 8 || kind.has_lookup_table()) return {.obstacle = "a multi-page TIFF"};
    StackDescription plain{.scan = {.axes = kind.channels == 1 ? "D" : "T"},
                           .lengths = {std::ssize(pages)}};
    for (std::int64_t page = 0; page < std::ssize(pages); ++page) plain.pages.push_back(page);
    return plain;
  }

  [[nodiscard]] std::int64_t planes() const { return element_count(stack.lengths); }

  /// ImageJ and tifffile write a large stack so.
  [[nodiscard]] bool shares_a_directory() const {
    const PageKind& kind = pages[0].kind;
    return stack.may_share_a_directory && pages.size() == 1 && planes() > 1 &&
           TIFFIsTiled(*tiff) == 0 && kind.bits % 8 == 0 &&
           tiff->field<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE) == COMPRESSION_NONE &&
           (kind.channels == 1 ||
            tiff->field<std::uint16_t>(TIFFTAG_PLANARCONFIG, 0) != PLANARCONFIG_SEPARATE);
  }

  [[nodiscard]] std::string obstacle() const {
    const PageKind& kind = pages[0].kind;
    if (std::ranges::count(pages, kind, &TiffPage::kind) != std::ssize(pages))
      return "a multi-page TIFF whose pages differ in size or type";
    if (planes() != std::ssize(pages) && !shares_a_directory()) {
      return concat("a TIFF stack of ", planes(), " planes by its description, and has ",
                    pages.size());
    }
    const bool has_two_kinds_of_channels = kind.channels > 1 &&
                                           stack.scan.axes.find('C') != std::string::npos &&
                                           stack.scan.axes != "CD";
    const bool suits = kind.photometric != PHOTOMETRIC_SEPARATED && !has_two_kinds_of_channels;
    return suits || planes() == 1 ? "" : "a multi-page TIFF";
  }

  Source& source;
  std::shared_ptr<const Tiff> tiff;
  std::vector<TiffPage> pages;
  StackDescription stack;
};

class TiffStackDecoder final : public Decoder {
 public:
  TiffStackDecoder(TiffFile file, const DecodeOptions& options)
      : file_(std::move(file)), options_{{}, options.max_bytes} {
    const StoredHeader page = open_page()->header();
    StackDescription& stack = file_.stack;
    header_.frames = file_.planes();
    plane_bytes_ = element_count(page.shape) * size_of(page.dtype);
    if (file_.shares_a_directory()) find_shared_planes(page.dtype);
    if (options.frame) {
      check_frame(options.frame, header_.frames);
      stack.pages = {*options.frame};
      stack.lengths.clear();
      stack.scan.axes.clear();
    }
    header_.samples = Samples::array;
    header_.dtype = page.dtype;
    header_.shape = stack.lengths;
    header_.shape.insert(header_.shape.end(), page.shape.begin(), page.shape.end());
    check_limit("the stack", header_.dtype, header_.shape, options.max_bytes);
    if (options.frame) block_rows_ = rows();

    static_cast<Metadata&>(header_) = page;
    header_.scan = stack.scan;
    header_.scan->axes += page.shape.size() == 2 ? "HW" : "HWC";
    if (std::exchange(header_.orientation, {}).turns())
      header_.left_behind.emplace_back("the pages' orientation");
    if (file_.pages[0].kind.has_lookup_table() && file_.pages[0].kind.bits > 1)
      header_.left_behind.emplace_back("the lookup table");
    if (stack.scan.spacing[0] != 0) header_.resolution.reset();
  }

 private:
  [[nodiscard]] std::unique_ptr<Decoder> open_page() const {
    return open_tiff_page(file_.source, file_.tiff, options_, {}, true);
  }

  void find_shared_planes(DType dtype) {
    if (file_.pages[0].kind.bits != 8 * size_of(dtype))
      refuse_frames("a stack of uint32 with one directory");
    const std::uint64_t length = file_.source.length();
    const std::uint64_t start = std::min(TIFFGetStrileOffset(*file_.tiff, 0), length);
    if (std::cmp_less((length - start) / plane_bytes_, header_.frames)) {
      fail("the file is truncated: its description declares ", header_.frames,
           " planes, and it has ", (length - start) / plane_bytes_);
    }
    shared_start_ = start;
  }

  void read_plane(std::int64_t page, std::byte* to) const {
    if (shared_start_) {
      if (file_.source.read_at(*shared_start_ + (page * plane_bytes_), to, plane_bytes_) <
          plane_bytes_) {
        fail_truncated();
      }
      convert_byte_order(to, plane_bytes_, header_.dtype, file_.tiff->byte_order());
      return;
    }
    turn_to(*file_.tiff, file_.pages[page]);
    const std::unique_ptr<Decoder> decoder = open_page();
    const Header& found = decoder->header();
    if (element_count(found.shape) * size_of(found.dtype) != plane_bytes_)
      fail("the TIFF's pages differ in their channels");
    decoder->read_rows(found.shape[0], to);
  }

  void decode(std::int64_t first, std::int64_t count, std::byte* to) override {
    const std::int64_t begin = first * row_bytes() / plane_bytes_;
    for (std::int64_t k = 0; k < count * row_bytes() / plane_bytes_; ++k)
      read_plane(file_.stack.pages[begin + k], to + (k * plane_bytes_));
  }

  TiffFile file_;
  DecodeOptions options_;
  std::int64_t plane_bytes_ = 0;
  std::optional<std::int64_t> shared_start_;
};

std::unique_ptr<Decoder> open_tiff(Source& source, const DecodeOptions& options) {
  TiffFile file(source);
  const std::string& obstacle = file.stack.obstacle;
  if (obstacle.empty() && file.planes() > 1 && (!options.frame || file.shares_a_directory()))
    return std::make_unique<TiffStackDecoder>(std::move(file), options);

  StoredHeader known;
  known.frames = std::ssize(file.pages);
  const TiffPage& page = file.pages[obstacle.empty() && known.frames == 1
                                        ? 0
                                        : pick_frame(known.frames, obstacle, options)];
  turn_to(*file.tiff, page);
  if (page.has_mask) known.left_behind = {"the TIFF's mask"};
  // A picture that is to be turned upright keeps only its resolution.
  if (file.stack.scan.spacing[0] != 0 && page.kind == file.pages[0].kind &&
      file.tiff->field<std::uint16_t>(TIFFTAG_ORIENTATION, 1) == 1) {
    known.scan = file.stack.scan;
    known.scan->axes = page.kind.channels == 1 ? "HW" : "HWC";
  }
  return open_tiff_page(source, file.tiff, options, std::move(known));
}

bool is_tiff(std::string_view head) {
  using namespace std::string_view_literals;
  return std::ranges::count(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv},
                            head.substr(0, 4)) != 0;
}

}  // namespace

extern constexpr Codec tiff_codec{
    .name = "TIFF",
    .extensions = {"tif", "tiff"},
    .recognizes = is_tiff,
    .open = open_tiff,
    .encode = encode_tiff,
    .holds = {.scans = true,
              .dtypes = ~0U,
              .most_channels = 0xffff,
              .alpha = true,
              .bands = true,
              .palette = true,
              .icc = true,
              .orientation = true,
              .resolution = true,
              .georeference = true},
};

}  // namespace halfpixel::io
