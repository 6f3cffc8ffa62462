device_sources += files(
  'arguments.cpp',
  'checking.cpp',
  'compile.cpp',
  'cubin.cpp',
  'kernel_problem.cpp',
  'load.cpp',
  'program.cpp',
  'signature.cpp',
)
unit_test_sources += files(
  'arguments_test.cpp',
  'checking_test.cpp',
)
