; Definitions
([(abstract_class_declaration name: (_) @name) (interface_declaration name: (_) @name)
  (enum_declaration name: (_) @name)] @definition (#set! kind "class"))
((internal_module name: (identifier) @name) @definition (#set! kind "module"))
((abstract_method_signature name: (property_identifier) @name) @definition (#set! kind "function"))
((interface_body (method_signature name: (property_identifier) @name) @definition) (#set! kind "function"))
; An overload or a function type has parameters, which must not be bound in the scope around it.
([(function_signature) (method_signature) (function_type) (constructor_type) (call_signature)
  (construct_signature) (object_type)] @definition (#set! kind "function"))
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)] @definition)
((extends_clause value: (_) @of @bind) (#set! as "<base>"))
((implements_clause (_) @of @bind) (#set! as "<base>"))
((extends_type_clause type: (_) @of @bind) (#set! as "<base>"))

; Types
(type_identifier) @reference
(type_annotation (_) @of) @expression
(union_type (_) @of) @expression
(intersection_type (_) @of) @expression
(parenthesized_type (_) @of) @expression
(readonly_type (_) @of) @expression
(generic_type name: (_) @of) @expression
(nested_type_identifier module: (_) @of name: (_) @member) @expression @reference
((generic_type name: (_) @_w type_arguments: (type_arguments . (_) @of)) @expression
  (#any-of? @_w "Promise" "Readonly" "Partial" "Required" "NonNullable") (#set! rank "1"))
((generic_type name: (_) @_w type_arguments: (type_arguments . (_) @of)) @expression
  (#any-of? @_w "Array" "ReadonlyArray" "Set" "Iterable") (#set! then "<many>") (#set! rank "1"))
((array_type (_) @of) @expression (#set! then "<many>"))
((this_type) @expression (#set! then "<class>"))
((literal_type) @expression (#set! then "<none>"))
((predefined_type) @expression (#any-of? @expression "any" "unknown" "object"))
((predefined_type) @expression (#any-of? @expression "string" "number" "boolean") (#set! then "<outside>"))
((as_expression (_) @of .) @expression (#set! then "<new>"))
(non_null_expression (_) @of) @expression
(satisfies_expression . (_) @of) @expression

; Bindings
((type_alias_declaration name: (_) @name value: (_) @of) @bind (#set! symbol))
((enum_body [(property_identifier) @name (enum_assignment name: (property_identifier) @name)] @bind)
  (#set! then "<outside>") (#set! symbol))
(type_parameter name: (_) @name @bind !constraint)
(type_parameter name: (_) @name @bind constraint: (constraint (_) @of))
([(required_parameter pattern: (identifier) @name !type) (optional_parameter pattern: (identifier) @name !type)] @bind)
([(required_parameter pattern: (identifier) @name type: (_) @of)
  (optional_parameter pattern: (identifier) @name type: (_) @of)] @bind (#set! then "<new>") (#set! rank "1"))
([(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name type: (_) @of)
  (optional_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name type: (_) @of)] @bind
  (#set! in "class") (#set! then "<new>") (#set! rank "1") (#set! symbol))
([(variable_declarator name: (identifier) @name type: (_) @of)
  (public_field_definition name: (_) @name type: (_) @of)
  (property_signature name: (property_identifier) @name type: (_) @of)] @bind
  (#set! then "<new>") (#set! rank "1") (#set! symbol))
((public_field_definition name: (_) @name value: (_) @of) @bind (#set! symbol))
((_ return_type: (type_annotation) @of @bind) (#set! as "<return>") (#set! then "<new>") (#set! rank "1"))
