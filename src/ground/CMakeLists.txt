deephinge_module(ground PUBLIC deephinge::data deephinge::solve PRIVATE TBB::tbb)
