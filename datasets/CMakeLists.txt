deephinge_module(datasets PUBLIC deephinge::project PRIVATE ZLIB::ZLIB)
