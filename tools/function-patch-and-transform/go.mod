module holdfast.tools/function-patch-and-transform

go 1.27.3
