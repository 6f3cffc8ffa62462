core_sources = files(
  'argument_spelling.cpp',
  'arithmetic.cpp',
  'case.cpp',
  'element_type.cpp',
  'identity.cpp',
  'comparison.cpp',
  'figures.cpp',
  'findings.cpp',
  'fleet.cpp',
  'fleet_hosts.cpp',
  'host_names.cpp',
  'numbers.cpp',
  'peers.cpp',
  'plan.cpp',
  'pooled.cpp',
  'runner.cpp',
  'sampling.cpp',
  'statistics.cpp',
  'suite.cpp',
  'text.cpp',
  'trial.cpp',
  'units.cpp',
  'verdict.cpp',
)
unit_test_sources += files(
  'comparison_test.cpp',
  'numbers_test.cpp',
  'runner_test.cpp',
  'statistics_test.cpp',
)

# By itself, because it alone is compiled with FMT_HEADER_ONLY.
formatted_library = static_library('formatted', 'formatted.cpp', include_directories: '..', dependencies: fmt)
