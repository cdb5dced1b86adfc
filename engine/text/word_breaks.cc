#include "engine/text/word_breaks.h"

#include <unicode/brkiter.h>
#include <unicode/normalizer2.h>
#include <unicode/unistr.h>

#include <memory>
#include <stdexcept>

namespace maitre {
namespace {

// ICU fails only if memory runs out or its data is not installed.
void Check(UErrorCode status) {
  if (status == U_MEMORY_ALLOCATION_ERROR) throw std::bad_alloc();
  if (U_FAILURE(status)) throw std::runtime_error(std::string("ICU: ") + u_errorName(status));
}

std::unique_ptr<icu::BreakIterator> NewBreakIterator() {
  UErrorCode status = U_ZERO_ERROR;
  std::unique_ptr<icu::BreakIterator> breaks(
      icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
  Check(status);
  return breaks;
}

icu::UnicodeString Composed(absl::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* nfc = icu::Normalizer2::getNFCInstance(status);
  Check(status);
  icu::UnicodeString composed = nfc->normalize(
      icu::UnicodeString::fromUTF8({text.data(), static_cast<int32_t>(text.size())}), status);
  Check(status);
  return composed;
}

}  // namespace

std::vector<std::string> BreakWords(absl::string_view letters) {
  thread_local const std::unique_ptr<icu::BreakIterator> breaks = NewBreakIterator();
  const icu::UnicodeString text = Composed(letters);
  breaks->setText(text);
  std::vector<std::string> words;
  for (int32_t start = breaks->first(), end = breaks->next(); end != icu::BreakIterator::DONE;
       start = end, end = breaks->next()) {
    if (breaks->getRuleStatus() != UBRK_WORD_NONE)
      text.tempSubStringBetween(start, end).toUTF8String(words.emplace_back());
  }
  return words;
}

}  // namespace maitre
