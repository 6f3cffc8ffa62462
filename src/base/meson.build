portable_sources += files(
  'arithmetic.cpp',
  'numbers.cpp',
  'printable.cpp',
  'symbols.cpp',
  'text.cpp',
  'units.cpp',
)
unit_test_sources += files(
  'numbers_test.cpp',
)

# By itself, because it alone is compiled with FMT_HEADER_ONLY.
formatted_library = static_library('formatted', 'formatted.cpp', include_directories: '..', dependencies: fmt)
