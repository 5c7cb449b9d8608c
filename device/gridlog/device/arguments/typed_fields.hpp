// Fields that also encode their type, for the macros with `{}` formats. The site metadata stores
// each argument's type as bytes, in prefix notation:
//
//   a number, a pointer or a string     tag
//   a vector, complex or array          tag | length | element type
//   a span                              tag | element type
//   an object                           tag | member count | format size, low and high byte |
//                                       format | type of each member
//
// Each number occupies complete columns. A span is stored like a string of its elements' words.
#pragma once

#include <gridlog/device/arguments/fields.hpp>
#include <gridlog/device/format/brace_signature.hpp>

namespace gridlog::detail {

// Longer arrays are stored as spans, which requires them to be in addressable memory.
inline constexpr u32 max_array_words = 128;
inline constexpr u32 max_type_depth = 16;

// Only counts the bytes if `output` is null.
struct type_writer {
  argument_type* output;
  u32 byte_count;

  template <class Byte>
  GRIDLOG_DETAIL_HOST_DEVICE constexpr void append_byte(Byte byte) {
    if (output != nullptr) output[byte_count] = static_cast<argument_type>(byte);
    ++byte_count;
  }
};

template <argument_type Type, class Field = number_field<get_column_count(Type)>>
struct leaf_field : Field {
  static constexpr argument_type type = Type;
  static constexpr argument_type element = Type;
  static constexpr u32 depth = 1;

  GRIDLOG_DETAIL_HOST_DEVICE static constexpr void encode_type(type_writer& writer) {
    writer.append_byte(Type);
  }
};

template <argument_type Integer>
struct key_field : leaf_field<Integer> {
  static constexpr argument_type type = argument_type::key;
  static constexpr argument_type element = argument_type::key;
};

// A string of which at most `max_length` bytes are read.
struct bounded_string : string_field<u8, from_argument> {
  u64 max_length;

  GRIDLOG_DETAIL_HOST_DEVICE void measure(record_size& size) {
    size.last_number = max_length;
    string_field::measure(size);
  }
};

// Must not be moved after `measure`, because `text` then points into it.
template <u32 Count>
struct copied_string : bounded_string {
  u8 characters[Count];

  GRIDLOG_DETAIL_HOST_DEVICE void measure(record_size& size) {
    text = characters;
    max_length = Count;
    bounded_string::measure(size);
  }
};

template <argument_type Type, u32 Count, class Field>
struct list_field {
  static constexpr argument_type type = Type;
  static constexpr argument_type element = Field::element;
  static constexpr u32 depth = Field::depth + 1;
  static constexpr bool may_be_string = Field::may_be_string;
  static constexpr u32 max_words = Count * Field::max_words;
  Field items[Count];

  GRIDLOG_DETAIL_HOST_DEVICE static constexpr void encode_type(type_writer& writer) {
    writer.append_byte(Type);
    writer.append_byte(Count);
    Field::encode_type(writer);
  }

  GRIDLOG_DETAIL_HOST_DEVICE void measure(record_size& size) {
    GRIDLOG_DETAIL_UNROLLED
    for (u32 i = 0; i < Count; ++i) items[i].measure(size);
  }

  template <class Hardware>
  GRIDLOG_DETAIL_HOST_DEVICE u32 deduplicate_strings(u32 lane_mask) {
    u32 word_count = 0;
    GRIDLOG_DETAIL_UNROLLED
    for (u32 i = 0; i < Count; ++i)
      word_count += items[i].template deduplicate_strings<Hardware>(lane_mask);
    return word_count;
  }

  template <class Hardware>
  GRIDLOG_DETAIL_HOST_DEVICE void write(packet_cursor<Hardware>& cursor) const {
    GRIDLOG_DETAIL_UNROLLED
    for (u32 i = 0; i < Count; ++i) items[i].write(cursor);
  }
};

// `FieldFactory::make_typed_field` converts an element to a `Field`.
template <class T, class Field, class FieldFactory>
struct span_field {
  static_assert(!Field::may_be_string,
                "gridlog: the elements of a span, or of an array of more than 128, cannot hold "
                "strings, spans or such arrays");
  static constexpr argument_type type = argument_type::span;
  static constexpr argument_type element = Field::element;
  static constexpr u32 depth = Field::depth + 1;
  static constexpr bool may_be_string = true;
  static constexpr u32 max_words = 1 + get_word_count(max_string_bytes);
  static constexpr u32 max_items = get_word_count(max_string_bytes) / Field::max_words;
  const T* items;
  u64 count;
  u32 owner_reference = 0;

  GRIDLOG_DETAIL_HOST_DEVICE static constexpr void encode_type(type_writer& writer) {
    writer.append_byte(type);
    Field::encode_type(writer);
  }

  GRIDLOG_DETAIL_HOST_DEVICE void measure(record_size& size) const {
    ++size.column_count;
    size.string_words += get_stored_count() * Field::max_words;
  }

  template <class Hardware>
  GRIDLOG_DETAIL_HOST_DEVICE u32 deduplicate_strings(u32 lane_mask) {
    owner_reference = find_string_owner<Hardware>(cast_to_characters<void>(items), lane_mask,
                                                  Hardware::match_any(lane_mask, count));
    return owner_reference == 0 ? get_stored_count() * Field::max_words : 0;
  }

  template <class Hardware>
  GRIDLOG_DETAIL_HOST_DEVICE void write(packet_cursor<Hardware>& cursor) const {
    const bool is_null = items == nullptr && count != 0;
    cursor.store_column(string_slot{owner_reference, get_stored_count() * Field::max_words * 4,
                                    !is_null && get_stored_count() != count, is_null}
                            .pack());
    const u32 write_count = owner_reference == 0 ? get_stored_count() : 0;
    GRIDLOG_DETAIL_ROLLED
    for (u32 i = 0;; ++i) {
      const u32 writer_mask = Hardware::ballot(cursor.lane_mask, i < write_count);
      if (writer_mask == 0) break;
      if (i < write_count) {
        packet_cursor<Hardware> element_cursor = cursor;
        element_cursor.lane_mask = writer_mask;
        element_cursor.next_column = cursor.next_string + get_rank_in_mask<Hardware>(writer_mask);
        FieldFactory::make_typed_field(items[i]).write(element_cursor);
        cursor.checksum = element_cursor.checksum;
      }
      cursor.next_string += Hardware::popcount(writer_mask) * Field::max_words;
    }
  }

  [[nodiscard]] GRIDLOG_DETAIL_HOST_DEVICE u32 get_stored_count() const {
    if (items == nullptr) return 0;
    return count > max_items ? max_items : static_cast<u32>(count);
  }
};

template <u32 Index, class Field>
struct indexed_member {
  Field field;
};

template <class Call, class Indices, class... Fields>
struct object_field;

template <class Call, u32... Index, class... Fields>
struct object_field<Call, index_sequence<Index...>, Fields...> : indexed_member<Index, Fields>... {
  static constexpr argument_type type = argument_type::object;
  static constexpr argument_type element = type;
  static constexpr u32 depth = get_maximum(0U, Fields::depth...) + 1;
  static constexpr bool may_be_string = (Fields::may_be_string || ...);
  static constexpr u32 max_words = (Fields::max_words + ... + 0);
  static_assert(sizeof...(Fields) != 0 && sizeof...(Fields) <= max_arguments,
                "gridlog: GRIDLOG_FORMAT takes 1 to 96 arguments");

  GRIDLOG_DETAIL_HOST_DEVICE static constexpr void encode_type(type_writer& writer) {
    constexpr const char* format = Call::needs_a_constant_format().format;
    constexpr brace_parameter parameters[] = {{Fields::type, Fields::element}..., {}};
    constexpr brace_check_result check_result = bind_braces(format, parameters, sizeof...(Fields));
    static_assert(sizeof(brace_check<check_result.error, check_result.argument>) != 0);
    constexpr u32 format_bytes = get_string_length(format);
    writer.append_byte(type);
    writer.append_byte(sizeof...(Fields));
    writer.append_byte(format_bytes & 0xff);
    writer.append_byte(format_bytes >> 8);
    for (u32 i = 0; i < format_bytes; ++i) writer.append_byte(format[i]);
    (Fields::encode_type(writer), ...);
  }

  GRIDLOG_DETAIL_HOST_DEVICE void measure(record_size& size) {
    (indexed_member<Index, Fields>::field.measure(size), ...);
  }

  template <class Hardware>
  GRIDLOG_DETAIL_HOST_DEVICE u32 deduplicate_strings(u32 lane_mask) {
    u32 word_count = 0;
    ((word_count +=
      indexed_member<Index, Fields>::field.template deduplicate_strings<Hardware>(lane_mask)),
     ...);
    return word_count;
  }

  template <class Hardware>
  GRIDLOG_DETAIL_HOST_DEVICE void write(packet_cursor<Hardware>& cursor) const {
    (indexed_member<Index, Fields>::field.write(cursor), ...);
  }
};

}  // namespace gridlog::detail
