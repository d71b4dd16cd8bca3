// What THROW codes mean, in words.

#ifndef FORTHSIGHT_VM_THROW_MESSAGES_H_
#define FORTHSIGHT_VM_THROW_MESSAGES_H_

#include <string>
#include <string_view>

#include "vm/engine/cell.h"
#include "vm/engine/memory.h"

namespace forthsight::vm {

std::string ThrowMessage(const Memory& memory, Cell code);

// gforth's EXCEPTION: gives a new code that has this message.
Cell AddThrowMessage(Memory& memory, std::string_view message);

}  // namespace forthsight::vm

#endif  // FORTHSIGHT_VM_THROW_MESSAGES_H_
