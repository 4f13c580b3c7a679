module slided-example

go 1.19
