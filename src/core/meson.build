core_sources = files(
  'case.cpp',
  'figures.cpp',
  'findings.cpp',
  'numbers.cpp',
  'plan.cpp',
  'runner.cpp',
  'sampling.cpp',
  'statistics.cpp',
  'suite.cpp',
  'text.cpp',
  'trial.cpp',
  'units.cpp',
)
unit_test_sources += files(
  'numbers_test.cpp',
  'runner_test.cpp',
  'statistics_test.cpp',
)

# By itself, because it alone is compiled with FMT_HEADER_ONLY.
formatted_library = static_library('formatted', 'formatted.cpp', include_directories: '..', dependencies: fmt)
