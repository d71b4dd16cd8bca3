// Reading and writing open files in a way that can wait and be interrupted.

#ifndef FORTHSIGHT_VM_IO_STREAMS_H_
#define FORTHSIGHT_VM_IO_STREAMS_H_

#include <cstddef>
#include <cstdio>
#include <string_view>

#include "vm/engine/cell.h"
#include "vm/io/files.h"

namespace forthsight::vm {

class Vm;

// Gives EOF at the end and on failure.
int ReadByte(Vm& vm, File& file);
size_t ReadBytes(Vm& vm, File& file, char* buffer, size_t size);
// Whether ReadByte would answer at once.
bool CanRead(File& file);
// Writing, flushing and closing can wait for a pipe's reader or a stopped
// terminal. These tell the observer of the wait.
Cell WriteBytes(Vm& vm, Cell id, std::string_view text);
int FlushBytes(Vm& vm, FILE* stream);
Cell CloseFile(Vm& vm, Cell id);
// The ior of the stream's last failure, which is then forgotten, or 0.
Cell TakeError(File& file);

}  // namespace forthsight::vm

#endif  // FORTHSIGHT_VM_IO_STREAMS_H_
