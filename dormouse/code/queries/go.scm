(package_clause (package_identifier) @package)
((package_clause) @bind (#set! as "<package>") (#set! from "."))

; Definitions
((function_declaration name: (_) @name) @definition (#set! kind "function"))
((method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name)
  @definition (#set! kind "function"))
([(func_literal) (function_type)] @definition (#set! kind "function"))
((type_spec name: (_) @name) @definition (#set! kind "class"))
((method_elem name: (_) @name) @definition (#set! kind "function"))
; Any type with a method of that name may implement the interface.
((interface_type (method_elem name: (_) @name)) @bind (#set! then "<open>"))
([(if_statement) (for_statement) (expression_case) (type_case) (type_switch_statement)]
  @definition (#set! kind "block"))
((field_declaration !name type: (_) @of) @bind (#set! as "<base>"))
((field_declaration !name type: (type_identifier) @of @name) @bind (#set! then "<new>"))
((interface_type (type_elem (_) @of @bind)) (#set! as "<base>"))

; Expressions
(_expression/identifier) @reference
(type_identifier) @reference
(selector_expression operand: (_) @of field: (_) @member) @expression @reference
(qualified_type package: (_) @of name: (_) @member) @expression @reference
(call_expression function: (_) @call)
; The grammar takes `Map[int](x)` for a conversion.
(type_conversion_expression type: (generic_type type: (_) @call))
((call_expression function: (_) @of) @expression (#set! then "<call>"))
((call_expression function: (identifier) @_f arguments: (argument_list . (_) @of)) @expression
  (#any-of? @_f "new" "make") (#set! then "<new>") (#set! rank "1"))
((composite_literal type: (_) @of) @expression (#set! then "<new>"))
((type_assertion_expression type: (_) @of) @expression (#set! then "<new>"))
((index_expression operand: (_) @of) @expression (#set! then "<item>"))
(unary_expression operand: (_) @of) @expression
(parenthesized_expression (_) @of) @expression
(pointer_type (_) @of) @expression
(generic_type type: (_) @of) @expression
([(slice_type element: (_) @of) (array_type element: (_) @of) (map_type value: (_) @of)]
  @expression (#set! then "<many>"))
((nil) @expression (#set! then "<none>"))
(parameter_list . (parameter_declaration type: (_) @of)) @expression
([(interpreted_string_literal) (raw_string_literal) (int_literal)] @expression (#set! then "<outside>"))

; Bindings
((parameter_declaration name: (_) @name @bind type: (_) @of) (#set! then "<new>"))
((variadic_parameter_declaration name: (_) @name @bind type: (_) @of) (#set! then "<new> <many>"))
([(field_declaration name: (_) @name type: (_) @of) (var_spec name: (_) @name type: (_) @of)] @bind
  (#set! then "<new>") (#set! rank "1") (#set! symbol))
((var_spec . name: (_) @name value: (expression_list . (_) @of)) @bind (#set! symbol))
((const_spec name: (_) @name) @bind (#set! symbol))
((type_alias name: (_) @name type: (_) @of) @bind (#set! symbol))
(short_var_declaration left: (expression_list . (identifier) @name @bind) right: (expression_list . (_) @of))
((short_var_declaration left: (expression_list (identifier) @name @bind)) (#set! rank "-1"))
((range_clause left: (expression_list (identifier) @name @bind)) (#set! rank "-1"))
((range_clause left: (expression_list (_) . (identifier) @name @bind) right: (_) @of) (#set! then "<item>"))
(type_switch_statement alias: (expression_list (identifier) @name @bind))
((_ result: (_) @of @bind) (#set! as "<return>") (#set! then "<new>"))

; Imports
(import_spec !name path: (_) @module) @bind @import
(import_spec name: (package_identifier) @name path: (_) @module) @bind @import
((import_spec name: (dot) path: (_) @module) @bind @import (#set! as "*"))
