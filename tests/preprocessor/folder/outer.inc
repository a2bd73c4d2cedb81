#include "inner.inc"
outer __FILE__ __LINE__
