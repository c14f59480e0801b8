deephinge_module(rules PUBLIC deephinge::base PRIVATE taocpp::pegtl)
