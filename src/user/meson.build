user_sources = files(
  'arguments.cpp',
  'compile.cpp',
  'guarded_array.cpp',
  'library.cpp',
  'load.cpp',
  'number_type.cpp',
  'program.cpp',
  'signature.cpp',
  'user_problem.cpp',
)
cuda_sources += {'survey': files('survey.cu')}
unit_test_sources += files('arguments_test.cpp')
