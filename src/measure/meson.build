portable_sources += files(
  'case_runner.cpp',
  'plan.cpp',
  'runner.cpp',
  'sampling.cpp',
  'space.cpp',
  'suite.cpp',
)
unit_test_sources += files(
  'runner_test.cpp',
  'space_test.cpp',
)
