"""Stand-ins for the repositories that Bazel would otherwise download."""

def _forwarding(rules):
    return "".join([
        "def {0}(**kwargs):\n    native.{0}(**kwargs)\n".format(rule)
        for rule in rules
    ])

def _files_repository_impl(context):
    for path, text in context.attr.files.items():
        context.file(path, text, executable = False)

_files_repository = repository_rule(
    implementation = _files_repository_impl,
    attrs = {"files": attr.string_dict()},
)

_REPOSITORIES = {
    "rules_cc": {
        "cc/BUILD": "",
        "cc/defs.bzl": _forwarding([
            "cc_binary",
            "cc_import",
            "cc_library",
            "cc_test",
            "cc_toolchain",
            "cc_toolchain_suite",
        ]),
    },
    "rules_java": {
        "java/BUILD": "",
        "java/defs.bzl": _forwarding([
            "java_binary",
            "java_import",
            "java_library",
            "java_runtime",
            "java_test",
            "java_toolchain",
        ]),
    },
    "remote_coverage_tools": {
        "BUILD": "".join([
            'filegroup(name = "%s", visibility = ["//visibility:public"])\n' % name
            for name in ["coverage_report_generator", "lcov_merger"]
        ]),
    },
}

def forthsight_repositories():
    """Lets a workspace build forthsight offline. Repositories it already has are kept."""
    for name, files in _REPOSITORIES.items():
        if not native.existing_rule(name):
            _files_repository(name = name, files = files)
