deephinge_module(neural PUBLIC deephinge::base PRIVATE hwy::hwy)
