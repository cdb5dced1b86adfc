#include "api/quoted.h"

#include "gtest/gtest.h"

namespace maitre {
namespace {

TEST(QuotedTest, EscapesOnlyControlCharactersAndInvalidBytes) {
  EXPECT_EQ(Quoted("Joe's 11\u202Fam–10 ร้าน"), "\"Joe's 11\u202Fam–10 ร้าน\"");
  EXPECT_EQ(Escaped("a\n\x1b[2J\u009b\u2028\xe2\x80"), R"(a\n\x1b[2J\u009b\u2028\xe2\x80)");
}

TEST(QuotedTest, CutsBetweenCharacters) {
  EXPECT_EQ(Quoted("é–😀", 3), "\"é–😀\"");
  EXPECT_EQ(Quoted("é–😀", 2), "\"é–...\"");
}

}  // namespace
}  // namespace maitre
