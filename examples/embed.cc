// Embeds Forth with a word written in C++, records a short run, trains on it,
// and runs a longer one with the profile.
//
//   embed FOLDER

#include <iostream>
#include <numeric>
#include <string>
#include <utility>

#include "forthsight/forth.h"
#include "forthsight/train.h"

namespace {

constexpr char kScript[] = R"(
: coprime? ( a b -- flag )  gcd 1 = ;
: totient ( n -- count )  0 over 1+ 1 ?do  over i coprime? -  loop nip ;
: main ( n -- )  dup . ." has " totient . ." coprimes" ;
)";

// Gives what the script printed.
std::string RunScript(forthsight::ForthOptions options, int64_t n) {
  std::string printed;
  options.output = [&](std::string_view text) { printed += text; };
  forthsight::Forth forth(std::move(options));
  forth.Define("gcd", [](forthsight::Forth& f) {  // ( a b -- gcd )
    f.Push(std::gcd(f.Pop(), f.Pop()));
  });

  forthsight::Outcome outcome = forth.Evaluate(kScript, "totient.fs");
  if (outcome.ok()) {
    forth.Push(n);
    outcome = forth.Evaluate("main");
  }
  if (!outcome.ok()) throw forthsight::Error(outcome.message);
  forth.Close();
  return printed;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw forthsight::Error("usage: embed FOLDER");
  const std::string trace = std::string(argv[1]) + "/totient.fstrace";
  const std::string profile = std::string(argv[1]) + "/totient.fsprofile";

  std::cout << "recorded: " << RunScript({.trace = trace}, 1000) << "\n";
  forthsight::Train({trace}, profile);
  std::cout << "tuned: " << RunScript({.profile = profile}, 100000) << "\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
