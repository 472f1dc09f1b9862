// A table of a FlatBuffer, read without its schema. Each field is verified as it is reached.
#pragma once

#include <flatbuffers/flatbuffers.h>

#include <span>

namespace halfpixel::onnx::tflite {

/// Thrown where a field lies outside the buffer, or the verifier has seen too many tables.
struct Damage {};

/// Fields are numbered as in the schema. A table that is left out has only fields that are.
class FlatTable {
 public:
  static FlatTable root(flatbuffers::Verifier& verifier, const std::uint8_t* buffer) {
    const flatbuffers::uoffset_t offset = verifier.VerifyOffset(0);
    require(offset != 0);
    return {verifier, reinterpret_cast<const flatbuffers::Table*>(buffer + offset)};
  }

  /// 0 if it is left out.
  template <class Scalar>
  [[nodiscard]] Scalar scalar(int field) const {
    if (table_ == nullptr) return 0;
    require(table_->VerifyField<Scalar>(*verifier_, place_of(field), sizeof(Scalar)));
    return table_->GetField<Scalar>(place_of(field), 0);
  }

  /// Strings too.
  template <class Element>
  [[nodiscard]] std::span<const Element> list(int field) const {
    const auto* const vector = pointer<flatbuffers::Vector<Element>>(field);
    require(verifier_->VerifyVector(vector));
    return vector == nullptr ? std::span<const Element>{}
                             : std::span(vector->data(), vector->size());
  }

  [[nodiscard]] FlatTable table(int field) const {
    return {*verifier_, pointer<flatbuffers::Table>(field)};
  }

  [[nodiscard]] std::int64_t table_count(int field) const {
    return std::ssize(list<flatbuffers::uoffset_t>(field));
  }

  /// An entry of a list of tables.
  [[nodiscard]] FlatTable table(int field, std::int64_t index) const {
    const auto offsets = list<flatbuffers::uoffset_t>(field);
    require(index >= 0 && index < std::ssize(offsets));
    const auto* const entry = reinterpret_cast<const std::uint8_t*>(&offsets[index]);
    const flatbuffers::uoffset_t offset = verifier_->VerifyOffset(entry, 0);
    require(offset != 0);
    return {*verifier_, reinterpret_cast<const flatbuffers::Table*>(entry + offset)};
  }

  static void require(bool holds) {
    if (!holds) throw Damage();
  }

 private:
  FlatTable(flatbuffers::Verifier& verifier, const flatbuffers::Table* table)
      : verifier_(&verifier), table_(table) {
    require(table == nullptr || (table->VerifyTableStart(verifier) && verifier.EndTable()));
  }

  static flatbuffers::voffset_t place_of(int field) {
    return flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(field));
  }

  template <class Target>
  [[nodiscard]] const Target* pointer(int field) const {
    if (table_ == nullptr) return nullptr;
    require(table_->VerifyOffset(*verifier_, place_of(field)));
    return table_->GetPointer<const Target*>(place_of(field));
  }

  flatbuffers::Verifier* verifier_;
  const flatbuffers::Table* table_;
};

}  // namespace halfpixel::onnx::tflite
