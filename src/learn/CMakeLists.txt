deephinge_module(learn
  PUBLIC deephinge::ground deephinge::neural deephinge::mpi
  PRIVATE absl::flat_hash_set absl::inlined_vector absl::strings TBB::tbb)
