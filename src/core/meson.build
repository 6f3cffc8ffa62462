core_sources = files(
  'case.cpp',
  'figures.cpp',
  'findings.cpp',
  'formatted.cpp',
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
