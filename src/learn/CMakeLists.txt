deephinge_module(learn PUBLIC deephinge::ground deephinge::neural deephinge::mpi PRIVATE TBB::tbb)
