; Definitions
([(function_item name: (_) @name) (function_signature_item name: (_) @name)] @definition
  (#set! kind "function"))
(impl_item type: (_) @owner body: (declaration_list (function_item) @definition))
([(struct_item name: (_) @name) (enum_item name: (_) @name) (union_item name: (_) @name)
  (trait_item name: (_) @name)] @definition (#set! kind "class"))
((mod_item name: (_) @name body: (_)) @definition (#set! kind "module"))
((closure_expression) @definition (#set! kind "function"))
([(impl_item) (match_arm) (for_expression) (if_expression) (while_expression)] @definition
  (#set! kind "block"))
((impl_item trait: (_) @of @bind type: (_) @owner) (#set! as "<base>"))
((trait_item bounds: (trait_bounds (_) @of @bind)) (#set! as "<base>"))

; Expressions
(_expression/identifier) @reference
(type_identifier) @reference
(field_expression value: (_) @of field: (field_identifier) @member) @expression @reference
([(scoped_identifier path: (_) @of name: (_) @member) (scoped_type_identifier path: (_) @of name: (_) @member)]
  @expression @reference)
(call_expression function: (_) @call)
((call_expression function: (_) @of) @expression (#set! then "<call>"))
((call_expression function: (field_expression value: (_) @of field: (_) @_m)) @expression
  (#any-of? @_m "unwrap" "expect") (#set! then "<item>") (#set! rank "1"))
((call_expression function: (field_expression value: (_) @of field: (_) @_m)) @expression
  (#any-of? @_m "clone" "iter" "iter_mut" "as_ref" "as_mut" "map_err") (#set! rank "1"))
((struct_expression name: (_) @of) @expression (#set! then "<new>"))
([(try_expression (_) @of) (index_expression . (_) @of)] @expression (#set! then "<item>"))
([(generic_function function: (_) @of) (reference_expression value: (_) @of) (await_expression (_) @of)
  (parenthesized_expression (_) @of) (unary_expression (_) @of)] @expression)
((scoped_identifier path: (self) @expression) (#set! from "<self>") (#set! rank "1"))
((scoped_use_list path: (self) @expression) (#set! from "<self>") (#set! rank "1"))
((crate) @expression (#set! from "crate"))
([(string_literal) (integer_literal) (primitive_type)] @expression (#set! then "<outside>"))
; A macro's arguments are bare tokens. What looks like a call there is read from the text.
((token_tree (identifier) @call . (token_tree . "(")) (#set! tokens))
([(token_tree (identifier) @reference) (_pattern/identifier) @reference] (#match? @reference "^[A-Z][A-Z_0-9]+$"))

; Types
([(reference_type type: (_) @of) (generic_type type: (_) @of) (generic_type_with_turbofish type: (_) @of)
  (dynamic_type trait: (_) @of) (abstract_type trait: (_) @of)] @expression)
((generic_type type: (_) @_w type_arguments: (type_arguments . (_) @of)) @expression
  (#match? @_w "^(Box|Rc|Arc)$") (#set! rank "1"))
((generic_type type: (_) @_w type_arguments: (type_arguments . (_) @of)) @expression
  (#match? @_w "(^|::)(Option|Result|Vec|VecDeque)$") (#set! then "<many>") (#set! rank "1"))
((array_type element: (_) @of) @expression (#set! then "<many>"))
((type_parameter name: (_) @name @bind) (#set! rank "-1"))
(type_parameter name: (_) @name @bind bounds: (trait_bounds (_) @of))
(where_predicate left: (type_identifier) @name @bind bounds: (trait_bounds (_) @of))

; Bindings
((parameters (self_parameter) @bind) (#set! as "self") (#set! then "<class> <new>"))
((function_item name: (_) @bind) (#set! as "Self") (#set! then "<class>"))
((_pattern/identifier) @name @bind (#match? @name "^[a-z_]") (#set! rank "-1"))
((shorthand_field_identifier) @name @bind (#set! rank "-1"))
(let_declaration pattern: (identifier) @name @bind value: (_) @of !type)
([(let_declaration pattern: (identifier) @name type: (_) @of) (parameter pattern: (identifier) @name type: (_) @of)]
  @bind (#set! then "<new>"))
((let_condition pattern: (tuple_struct_pattern type: (_) @_w (identifier) @name @bind) value: (_) @of)
  (#any-of? @_w "Some" "Ok") (#set! then "<item>"))
((for_expression pattern: (identifier) @name @bind value: (_) @of) (#set! then "<item>"))
([(field_declaration name: (_) @name type: (_) @of) (const_item name: (_) @name type: (_) @of)
  (static_item name: (_) @name type: (_) @of)] @bind (#set! then "<new>") (#set! symbol))
((enum_variant name: (_) @name) @bind (#set! then "<outside>") (#set! symbol))
((source_file (type_item name: (_) @name type: (_) @of) @bind) (#set! symbol))
((_ return_type: (_) @of @bind) (#set! as "<return>") (#set! then "<new>"))

; Modules
(mod_item name: (_) @name @module !body) @bind @import
((source_file) @bind (#set! as "super") (#set! from "super") (#set! in "module") (#set! rank "-1"))
((source_file) @bind (#set! as "crate") (#set! from "crate") (#set! in "module"))
((mod_item body: (_) @bind) (#set! as "super") (#set! from "<self>"))
(scoped_use_list path: (_) @of list: (_) @prefixed)
([(use_declaration argument: (scoped_identifier name: (_) @name) @of @bind @import)
  (use_list (scoped_identifier name: (_) @name) @of @bind @import)
  (use_as_clause path: (_) @of alias: (_) @name) @bind @import])
(scoped_use_list path: (_) @of list: (use_list (identifier) @name @member @bind)) @import
(scoped_use_list path: [(identifier) @name (scoped_identifier name: (_) @name)] @of
  list: (use_list (self))) @bind @import
((use_wildcard (_) @of) @bind @import (#set! as "*"))
