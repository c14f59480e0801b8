deephinge_module(datasets PUBLIC deephinge::project PRIVATE TBB::tbb)
