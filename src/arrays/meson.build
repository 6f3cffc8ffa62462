device_sources += files(
  'array.cpp',
  'elements.cpp',
)
cuda_sources += 'arrays/on_device.cu'
