portable_sources += files(
  'argument_spelling.cpp',
  'case.cpp',
  'element_type.cpp',
)
