// chain.cu with a regression of 2%, for --against to catch.
#define STEPS 8200
#include "chain.cu"
