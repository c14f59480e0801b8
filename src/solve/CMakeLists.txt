deephinge_module(solve PUBLIC deephinge::base PRIVATE Eigen3::Eigen)
