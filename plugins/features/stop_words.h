#pragma once

#include <cstdint>

namespace maitre::plugins {

// Whether a MaitreWord.hash is that of an English function word. Words of time, such as "until"
// and "before", are not among them.
bool IsStopWord(uint64_t hash);

}  // namespace maitre::plugins
