((class_heritage (_) @of @bind) (#set! as "<base>"))
(formal_parameters (identifier) @name @bind)
((field_definition property: (_) @name value: (_) @of) @bind (#set! symbol))
(field_definition property: (_) @name value: [(arrow_function) (function_expression)] @definition)
