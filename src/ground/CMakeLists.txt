deephinge_module(ground PUBLIC deephinge::data deephinge::solve PRIVATE absl::inlined_vector TBB::tbb)
