#include <map>
#include <random>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "vm/testing/sandbox.h"

namespace forthsight::vm {
namespace {

// The model is each live block's contents. An overlap would change them.
TEST(HeapTest, BlocksKeepTheirContents) {
  Sandbox sandbox(nullptr, {.memory_bytes = 8 << 20, .stack_cells = 1024});
  Heap& heap = sandbox.vm().heap();
  const Memory& memory = sandbox.vm().memory();
  std::mt19937 random(1);
  std::map<Address, std::string> model;
  for (int step = 0; step < 20'000; ++step) {
    const size_t size = random() % (2 << random() % 16);
    Address address = 0;
    if (model.size() > random() % 200) {
      const auto old = model.extract(
          std::next(model.begin(), Signed(random() % model.size())));
      ASSERT_EQ(memory.Text(old.key(), old.mapped().size()), old.mapped());
      ASSERT_FALSE(heap.Free(old.key() + 1));
      if (random() % 2 == 0) {
        ASSERT_TRUE(heap.Free(old.key()));
        ASSERT_FALSE(heap.Free(old.key()));
        continue;
      }
      address = heap.Resize(old.key(), size);
      const std::string kept = old.mapped().substr(0, size);
      ASSERT_EQ(memory.Text(address, kept.size()), kept);
    } else {
      address = heap.Allocate(size);
    }
    ASSERT_NE(address, 0U);
    ASSERT_EQ(address % kCellSize, 0U);
    const std::string contents(size, static_cast<char>(step));
    ASSERT_TRUE(model.emplace(address, contents).second);
    memory.Write(address, contents);
  }
}

// Allocates blocks of one size until there are `bytes`, or no room.
std::vector<Address> Fill(Heap& heap, UCell size, UCell bytes) {
  std::vector<Address> blocks;
  while (blocks.size() < bytes / size) {
    const Address block = heap.Allocate(size);
    if (block == 0) break;
    blocks.push_back(block);
  }
  return blocks;
}

TEST(HeapTest, FreedPagesServeEveryOtherSize) {
  constexpr UCell kBytes = 1 << 20;
  Sandbox sandbox;
  Heap& heap = sandbox.vm().heap();
  const Address start = sandbox.vm().memory().heap_start();
  std::map<Address, UCell> kept;
  for (const UCell size : {64, 48, 2048, 100'000, 256, 80, 500'000, 1024}) {
    std::vector<Address> blocks = Fill(heap, size, kBytes);
    ASSERT_EQ(blocks.size(), kBytes / size);
    for (const Address block : blocks) {
      ASSERT_LT(block - start, 3 * kBytes) << size;
      for (const auto& [other, other_size] : kept) {
        ASSERT_TRUE(block + size <= other || other + other_size <= block);
      }
    }
    if (size < 100) kept[blocks[blocks.size() / 100]] = size;
    for (const Address block : blocks) {
      ASSERT_TRUE(kept.contains(block) || heap.Free(block));
    }
  }
}

TEST(HeapTest, AFullHeapThatIsFreedHoldsAsMuchAgain) {
  Sandbox sandbox(nullptr, {.memory_bytes = 1 << 20, .stack_cells = 1024});
  Heap& heap = sandbox.vm().heap();
  std::vector<UCell> held;
  for (const UCell size : {4096, 32, 8192, 512, 4096}) {
    const std::vector<Address> blocks = Fill(heap, size, UINT64_MAX);
    held.push_back(blocks.size() * size);
    EXPECT_GE(held.back() + size, held.front());
    for (const Address block : blocks) ASSERT_TRUE(heap.Free(block));
  }
}

}  // namespace
}  // namespace forthsight::vm
