user_sources = files(
  'arguments.cpp',
  'compile.cpp',
  'guarded_array.cpp',
  'library.cpp',
  'load.cpp',
  'program.cpp',
  'signature.cpp',
  'user_problem.cpp',
)
cuda_sources += 'user/survey.cu'
unit_test_sources += files('arguments_test.cpp')
