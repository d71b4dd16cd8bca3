"""A static library that holds all that it needs, and shows only its own names."""

def _sealed_library_impl(context):
    archives = []
    flags = []
    scripts = []
    for linked in context.attr.library[CcInfo].linking_context.linker_inputs.to_list():
        archives += [each.static_library or each.pic_static_library for each in linked.libraries]
        flags += [flag for flag in linked.user_link_flags if flag.startswith("-l:") or flag.endswith(".ld")]
        scripts += linked.additional_inputs
    context.actions.run(
        executable = context.file._script,
        arguments = [context.outputs.out.path, context.attr.prefix] + [each.path for each in archives] + flags,
        inputs = archives + scripts,
        outputs = [context.outputs.out],
        use_default_shell_env = True,
    )

sealed_library = rule(
    doc = "Made from objects that are built already. The system's archives go in too.",
    implementation = _sealed_library_impl,
    attrs = {
        "library": attr.label(providers = [CcInfo], mandatory = True),
        "prefix": attr.string(mandatory = True, doc = "Of the names that stay visible."),
        "out": attr.output(mandatory = True),
        "_script": attr.label(default = Label("//tools/build:seal.sh"), allow_single_file = True),
    },
)
