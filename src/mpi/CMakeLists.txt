deephinge_module(mpi PUBLIC deephinge::base PRIVATE MPI::MPI_CXX TBB::tbb)
