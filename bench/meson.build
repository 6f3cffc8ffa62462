# Only bench/run needs these, and it builds them.
rivals_object = custom_target(input: 'rivals.cu', output: 'rivals.cu.o', depfile: 'rivals.cu.d', command: compile_cuda)
executable('gpubench-rivals', 'rivals_main.cpp', rivals_object, cpp_args: '-fopenmp', dependencies: everything, build_by_default: false)
executable('gpubench-slower', 'slower_main.cpp', dependencies: everything, build_by_default: false)
