#include "vm/io/streams.h"

#include <poll.h>

#include <cerrno>
#include <cstdio>
#include <optional>

#include "vm/vm.h"

namespace forthsight::vm {
namespace {

// The C library has no call for this; glibc's getc macro reads these fields.
size_t Buffered(const File& file) {
  return file.stream->_IO_read_end - file.stream->_IO_read_ptr;
}

// The same for putc. It is not positive unless the stream is fully buffered.
ptrdiff_t Room(const File& file) {
  return file.stream->_IO_write_end - file.stream->_IO_write_ptr;
}

}  // namespace

int ReadByte(Vm& vm, File& file) {
  if (!file.may_block || Buffered(file) > 0) return getc_unlocked(file.stream);
  Vm::Check(vm.Attend());
  const Vm::Waiting waiting(vm);
  return getc_unlocked(file.stream);
}

size_t ReadBytes(Vm& vm, File& file, char* buffer, size_t size) {
  std::optional<Vm::Waiting> waiting;
  if (file.may_block && Buffered(file) < size) waiting.emplace(vm);
  return fread(buffer, 1, size, file.stream);
}

bool CanRead(File& file) {
  pollfd request = {fileno(file.stream), POLLIN, 0};
  return Buffered(file) > 0 || request.fd < 0 || poll(&request, 1, 0) > 0;
}

Cell WriteBytes(Vm& vm, Cell id, std::string_view text) {
  const File* file = vm.files().Find(id);
  const bool may_block = id == Files::kStandardError ||
                         (file != nullptr && Room(*file) < std::ssize(text));
  if (may_block) vm.observer().OnWait(true);
  const Cell ior = vm.files().Write(id, text);
  if (may_block) vm.observer().OnWait(false);
  return ior;
}

int FlushBytes(Vm& vm, FILE* stream) {
  vm.observer().OnWait(true);
  const int result = fflush(stream);
  vm.observer().OnWait(false);
  return result;
}

Cell CloseFile(Vm& vm, Cell id) {
  vm.observer().OnWait(true);
  const Cell ior = vm.files().Close(id);
  vm.observer().OnWait(false);
  return ior;
}

Cell TakeError(File& file) {
  if (ferror(file.stream) == 0) return 0;
  const Cell ior = IorFromErrno(errno);
  clearerr(file.stream);
  return ior;
}

}  // namespace forthsight::vm
