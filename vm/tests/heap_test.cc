#include <map>
#include <random>
#include <string>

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

}  // namespace
}  // namespace forthsight::vm
