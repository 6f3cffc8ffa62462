portable_sources += files('call_source.cpp', 'calls.cpp', 'compile.cpp', 'compile_cache.cpp')
portable_sources += configure_file(
  input: 'call_support.cpp.in',
  output: 'call_support.cpp',
  configuration: {'TEXT': import('fs').read('call_support.hpp')},
)
portable_sources += files('arguments.cpp', 'signature.cpp')
device_sources += files(
  'builds.cpp',
  'call_data.cpp',
  'call_library.cpp',
  'call_problem.cpp',
  'call_program.cpp',
  'call_referee.cpp',
  'checking.cpp',
  'cubin.cpp',
  'kernel_problem.cpp',
  'load_calls.cpp',
  'load_kernels.cpp',
  'program.cpp',
)
unit_test_sources += files('arguments_test.cpp', 'calls_test.cpp', 'checking_test.cpp')
