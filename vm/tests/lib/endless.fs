\ Includes itself.
include endless.fs
