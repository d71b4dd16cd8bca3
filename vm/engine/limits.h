// The VM's fixed limits. docs/limits.md states them for users.

#ifndef FORTHSIGHT_VM_ENGINE_LIMITS_H_
#define FORTHSIGHT_VM_ENGINE_LIMITS_H_

#include <cstdint>

namespace forthsight::vm {

inline constexpr uint64_t kDefaultMemoryBytes = uint64_t{1} << 30;
inline constexpr uint64_t kMinMemoryBytes = uint64_t{1} << 20;
inline constexpr uint64_t kMaxMemoryBytes = uint64_t{1} << 39;

// For each of the data, return, floating-point and locals stacks.
inline constexpr uint64_t kDefaultStackCells = 1 << 18;
inline constexpr uint64_t kMinStackCells = 64;
inline constexpr uint64_t kMaxStackCells = 1 << 22;

inline constexpr uint32_t kMaxWords = 1 << 20;
inline constexpr uint32_t kMaxSites = 1 << 23;
inline constexpr uint32_t kMaxDefinitionSites = 1 << 18;
inline constexpr uint32_t kMaxLocalCells = 256;
inline constexpr uint32_t kMaxWordLists = 1 << 16;
inline constexpr uint32_t kMaxSearchOrder = 64;
inline constexpr uint32_t kMaxNameBytes = 255;
inline constexpr uint32_t kMaxLineBytes = (1 << 24) - 1;
inline constexpr uint32_t kMaxOpenFiles = 512;

// Words in C++ that start words (EVALUATE, INCLUDED) nest on the host's stack.
inline constexpr uint32_t kMaxNesting = 1024;
// CATCH and TRY do not.
inline constexpr uint32_t kMaxCatches = 1 << 16;

// The room in each of the journal's two buffers.
inline constexpr uint32_t kJournalEntries = 2 * kMaxDefinitionSites;

}  // namespace forthsight::vm

#endif  // FORTHSIGHT_VM_ENGINE_LIMITS_H_
