"""C++ rules with the project's compiler options, so that they hold in other workspaces too."""

_LANGUAGE = ["-std=c++20"]

_WARNINGS = ["-Wall", "-Wextra", "-Wno-missing-field-initializers", "-Werror"]

def fs_library(copts = [], **kwargs):
    native.cc_library(copts = _LANGUAGE + _WARNINGS + copts, linkstatic = True, **kwargs)

def fs_binary(copts = [], **kwargs):
    native.cc_binary(copts = _LANGUAGE + _WARNINGS + copts, **kwargs)

def fs_test(deps = [], copts = [], size = "small", **kwargs):
    """A GoogleTest binary. Its own sources are not optimised: they take longer to compile than to run."""
    native.cc_test(
        copts = _LANGUAGE + _WARNINGS + ["-O0", "-U_FORTIFY_SOURCE"] + copts,
        deps = deps + [Label("//third_party:gtest")],
        linkstatic = True,
        size = size,
        **kwargs
    )

def fs_fuzzer(**kwargs):
    """A libFuzzer target. It links only with --config=fuzz; see tools/fuzz/fuzz.sh."""
    fs_binary(linkopts = ["-fsanitize=fuzzer"], tags = ["manual"], testonly = True, **kwargs)

def fs_proto_library(name, src, **kwargs):
    """Compiles one schema, which imports no other, with the system's protoc."""
    stem = src[:-len(".proto")]
    native.genrule(
        name = name + "_sources",
        srcs = [src],
        outs = [stem + ".pb.h", stem + ".pb.cc"],
        cmd = "protoc -I$$(dirname $<) --cpp_out=lite:$(RULEDIR) $<",
    )
    native.cc_library(
        name = name,
        srcs = [stem + ".pb.cc"],
        hdrs = [stem + ".pb.h"],
        copts = _LANGUAGE,
        linkstatic = True,
        deps = [Label("//third_party:protobuf")],
        **kwargs
    )

# For a source file that instantiates the threaded engine. GCC would otherwise
# merge the handlers' final jumps, which the processor then cannot tell apart,
# and pack the engine's registers into vectors.
ENGINE_COPTS = select({
    str(Label("//tools/build:clang")): [],
    "//conditions:default": ["-fno-gcse", "-fno-crossjumping", "-fno-tree-vectorize", "-fno-stack-protector", "-fomit-frame-pointer"],
})
