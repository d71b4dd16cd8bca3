#!/usr/bin/env python3
"""In the room that docs/limits.md asks for, programs run, and each Forth limit is a THROW."""

import os
import pathlib
import resource
import subprocess
import sys
import tempfile
import unittest

BINARY = os.path.abspath(sys.argv.pop(1))
PROGRAMS = pathlib.Path("testdata/programs").absolute()


def endless(body: str) -> str:
    return f": go begin {body} again ; go"


def endless_compiling(body: str) -> str:
    return f": go begin {body} again ; immediate : victim go"


# What each limit is passed by, and the message that refuses it.
PAST_THE_LIMITS = {
    "data space": (endless("1000000 allot"), "dictionary overflow"),
    "heap": (endless("1000000 allocate throw drop"), "ALLOCATE failed"),
    "data stack": (endless("1"), "stack overflow (THROW -3)"),
    "return stack": (": go recurse ; go", "return stack overflow"),
    "floating-point stack": (endless("1e"), "floating-point stack overflow"),
    "locals stack": (": go { | a b c } recurse ; go", "return stack overflow"),
    "words": (endless("here 0 <# #s #> nextname variable"), "dictionary overflow"),
    "instructions": (
        endless(":noname 9999 0 do postpone dup loop postpone ; drop"),
        "dictionary overflow",
    ),
    "instructions in a definition": (endless_compiling("postpone dup"), "dictionary overflow"),
    "instructions in nested definitions": (
        endless(":noname 99999 0 do postpone dup loop"),
        "dictionary overflow",
    ),
    "nested definitions": (endless(":noname"), "compiler nesting"),
    "locals": (endless_compiling('s" x" (local)'), "dictionary overflow"),
    "word lists": (endless("wordlist drop"), "dictionary overflow"),
    "search order": (endless("also"), "search-order overflow"),
    "name": ("create " + "a" * 256, "name too long"),
    "counted string": (f': go c" {"a" * 256}" ;', "parsed string overflow"),
    "line": ("include /dev/zero", "parsed string overflow"),
    "string literal": (": go [ pad 1 24 lshift ] sliteral", "parsed string overflow"),
    "pictured output": (endless("1 hold"), "pictured numeric output string overflow"),
    "nesting": (': go s" go" evaluate ; go', "return stack overflow"),
    "nesting of TRY": (
        ": go try recurse endtry-iferror throw then ; go",
        "return stack overflow",
    ),
    "nesting under deep calls": (
        ": go dup if 1- recurse 1+ else 200 + [ latestxt ] literal catch throw then ; 99999 go",
        "return stack overflow",
    ),
    "nesting of a long string": (
        ": text here 200000000 ;  : go text evaluate ;  s\" go \" here swap move  go",
        "return stack overflow",
    ),
    "open files": (endless('s" /dev/null" r/o open-file throw drop'), "Too many open files"),
    "file name": ("here 200000000 included", "File name too long"),
    "search path": (endless("pad 1 fpath also-path"), "the search path"),
    "blocks": ("1 32 lshift block", "invalid block number"),
    "substitutions": (
        endless("1 allot pad 0 here 0 <# #s #> replaces"),
        "REPLACES failed",
    ),
}


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    resource.setrlimit(resource.RLIMIT_STACK, (2 << 20, 2 << 20))


class CappedTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = self.enterContext(tempfile.TemporaryDirectory())

    def call(self, *arguments: str) -> tuple[int, str]:
        done = subprocess.run(
            [BINARY, *arguments], cwd=self.folder, preexec_fn=cap, timeout=30, text=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
        )
        return done.returncode, done.stderr

    def test_each_limit_is_a_clear_refusal(self) -> None:
        for limit, (source, message) in PAST_THE_LIMITS.items():
            with self.subTest(limit):
                code, errors = self.call("run", "-e", source)
                self.assertIn(message, errors.partition("\n")[0])
                self.assertEqual(code, 1)

    def test_compiled_words_nest_within_the_stack_too(self) -> None:
        for body in ('s" nest" evaluate', 's" nest" [\'] evaluate catch throw',
                     's" nest" [\'] evaluate 0 + execute'):
            with self.subTest(body):
                code, errors = self.call("run", "--compile=all", "-e", f": nest {body} ; nest")
                self.assertIn("return stack overflow", errors.partition("\n")[0])
                self.assertEqual(code, 1)

    def test_too_much_memory_is_refused(self) -> None:
        code, errors = self.call("run", "--memory=4G", "-e", "1")
        self.assertIn("--memory", errors)
        self.assertEqual(code, 2)

    def test_a_program_goes_through_every_stage(self) -> None:
        program = [str(PROGRAMS / "json.fs"), "-e", "check"]
        for command in [
            ["record", "-o", "t.fstrace", *program],
            ["train", "-o", "p.fsprofile", "t.fstrace"],
            ["replay", "--profile", "p.fsprofile", *program],
            ["run", "--profile", "p.fsprofile", *program],
            ["run", "--compile=all", *program],
            ["report", "-o", "r.html", "t.fstrace"],
        ]:
            code, errors = self.call(*command)
            self.assertEqual(code, 0, errors)


if __name__ == "__main__":
    unittest.main()
