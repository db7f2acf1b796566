# Ranks are ints, as in MPI, and they index vectors: hence no -Wsign-conversion. Designated
# initialisers leave out the members that keep their defaults.
add_compile_options(
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wnon-virtual-dtor -Woverloaded-virtual
  -Wno-sign-conversion -Wno-missing-field-initializers
  $<$<BOOL:${XORCUBE_WERROR}>:-Werror>)
