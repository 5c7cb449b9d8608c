#include "base/text.hpp"

#include <doctest/doctest.h>

TEST_CASE("UTF-8 validation rejects truncated, overlong, surrogate and out-of-range sequences") {
  using gridlog::detail::is_utf8;
  CHECK(is_utf8("aé€😀\U0010ffff"));
  for (const std::string text :
       {"\xff", "a\xc3", "\xe2\x82", "\xc0\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\x80"}) {
    CAPTURE(text);
    CHECK_FALSE(is_utf8(text));
  }
}
