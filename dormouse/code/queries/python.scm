; Definitions
((function_definition name: (_) @name) @definition (#set! kind "function"))
((class_definition name: (_) @name) @definition (#set! kind "class"))
((lambda) @definition (#set! kind "function"))
([(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)]
  @definition (#set! kind "block"))
(decorated_definition definition: (_) @definition) @whole
((decorated_definition (decorator (_) @_d) definition: (function_definition) @definition)
  (#match? @_d "^[\\w.]*(property|\\.setter|\\.deleter)$") (#set! then "<get>"))
((decorated_definition (decorator (_) @_d) definition: (_) @definition)
  (#match? @_d "^[\\w.]*overload$") (#set! rank "-1"))
((class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @of @bind))
  (#set! as "<base>"))

; References. Capturing every name, and not only these, makes indexing a fifth slower.
(argument_list [(identifier) (attribute)] @reference)
(keyword_argument value: [(identifier) (attribute)] @reference)
(assignment right: [(identifier) (attribute)] @reference)
(augmented_assignment [(identifier) (attribute)] @reference)
(return_statement [(identifier) (attribute)] @reference)
(yield [(identifier) (attribute)] @reference)
(list [(identifier) (attribute)] @reference)
(tuple [(identifier) (attribute)] @reference)
(set [(identifier) (attribute)] @reference)
(expression_list [(identifier) (attribute)] @reference)
(pair [(identifier) (attribute)] @reference)
(subscript [(identifier) (attribute)] @reference)
(decorator [(identifier) (attribute)] @reference)
(type [(identifier) (attribute)] @reference)
(default_parameter value: [(identifier) (attribute)] @reference)
(typed_default_parameter value: [(identifier) (attribute)] @reference)
(binary_operator [(identifier) (attribute)] @reference)
(boolean_operator [(identifier) (attribute)] @reference)
(comparison_operator [(identifier) (attribute)] @reference)
(not_operator [(identifier) (attribute)] @reference)
(unary_operator [(identifier) (attribute)] @reference)
(conditional_expression [(identifier) (attribute)] @reference)
(if_statement condition: [(identifier) (attribute)] @reference)
(while_statement condition: [(identifier) (attribute)] @reference)
(for_statement right: [(identifier) (attribute)] @reference)
(for_in_clause right: [(identifier) (attribute)] @reference)
(interpolation [(identifier) (attribute)] @reference)
(list_splat [(identifier) (attribute)] @reference)
(dictionary_splat [(identifier) (attribute)] @reference)
(raise_statement [(identifier) (attribute)] @reference)
(except_clause [(identifier) (attribute)] @reference)
(as_pattern [(identifier) (attribute)] @reference)
(with_item [(identifier) (attribute)] @reference)
(assert_statement [(identifier) (attribute)] @reference)
(lambda [(identifier) (attribute)] @reference)
(list_comprehension [(identifier) (attribute)] @reference)
(set_comprehension [(identifier) (attribute)] @reference)
(generator_expression [(identifier) (attribute)] @reference)
(if_clause [(identifier) (attribute)] @reference)
(slice [(identifier) (attribute)] @reference)
(named_expression value: [(identifier) (attribute)] @reference)
(elif_clause [(identifier) (attribute)] @reference)
(match_statement [(identifier) (attribute)] @reference)
(parenthesized_expression [(identifier) (attribute)] @reference)
(format_expression [(identifier) (attribute)] @reference)
(await [(identifier) (attribute)] @reference)
(class_pattern (dotted_name) @reference)
([(case_pattern (dotted_name (_) (_)) @reference) (union_pattern (dotted_name (_) (_)) @reference)
  (keyword_pattern (dotted_name (_) (_)) @reference)])
(assignment left: (attribute) @reference)
(expression_statement (attribute) @reference)
(generic_type (identifier) @reference)

; Expressions
(attribute object: (_) @of attribute: (_) @member) @expression
(call function: (_) @call)
((call function: (_) @of) @expression (#set! then "<call>"))
((attribute object: (call function: (identifier) @_f arguments: (_)) @expression)
  (#eq? @_f "super") (#set! then "<class> <super>") (#set! rank "1"))
((subscript value: (_) @of) @expression (#set! then "<item>"))
(await (_) @of) @expression
(parenthesized_expression (_) @of) @expression
(boolean_operator (_) @of) @expression
(conditional_expression . (_) @of) @expression
(conditional_expression (_) @of .) @expression
(assignment right: (_) @of) @expression
; Literals are so many that they are captured only where their members can be called.
((attribute object: (string) @expression) (#set! then "<outside>"))
((assignment right: [(string) (dictionary) (list) (set) (list_comprehension) (dictionary_comprehension)]
  @expression) (#set! then "<outside>"))

; Annotations
(type (_) @of) @expression
(union_type (_) @of) @expression
(type (binary_operator (_) @of) @expression)
(type (binary_operator (binary_operator (_) @of) @expression))
(member_type (type) @of (identifier) @member) @expression
(generic_type . (identifier) @of) @expression
((type (string (string_content) @member)) @expression
  (#match? @member "^\\w+$") (#set! rank "1"))
((type (string) @_s) @expression (#not-match? @_s "^.\\w+.$") (#set! rank "1"))
((type (_) @_t) @expression (#match? @_t "^(\\w+\\.)?(Any|object|[tT]ype\\[.*)$") (#set! rank "1"))
((type (_) @_t) @expression (#match? @_t "^(\\w+\\.)?Self$") (#set! then "<class>") (#set! rank "1"))
([(subscript value: (attribute) @_w subscript: (_) @of)
  (generic_type (identifier) @_w (type_parameter (_) @of))] @expression
  (#match? @_w "^(\\w+\\.)?(Optional|Union|ClassVar|Final|Annotated)$") (#set! rank "1"))
([(subscript value: (attribute) @_w subscript: (_) @of)
  (generic_type (identifier) @_w (type_parameter (_) @of))] @expression
  (#match? @_w "^(\\w+\\.)?([lL]ist|[sS]et|[dD]eque|Sequence|Iterable|Iterator|Collection)$")
  (#set! then "<many>") (#set! rank "1"))
([(subscript value: (attribute) @_w subscript: (_) @of .)
  (generic_type (identifier) @_w (type_parameter (_) @of .))] @expression
  (#match? @_w "^(\\w+\\.)?([dD]ict|Mapping|MutableMapping)$") (#set! then "<many>") (#set! rank "1"))
((type (subscript subscript: (string (string_content) @member) @expression)) (#match? @member "^\\w+$")
  (#set! rank "1"))

; Bindings
((module) @bind (#set! as "None") (#set! then "<none>") (#set! in "module"))
((assignment left: (identifier) @name right: (_) @of) @bind (#set! symbol))
((assignment left: (identifier) @name type: (_) @of) @bind
  (#set! then "<new>") (#set! rank "1") (#set! symbol))
((assignment left: (attribute object: (identifier) @_s attribute: (_) @name) right: (_) @of) @bind
  (#eq? @_s "self") (#set! in "class") (#set! symbol))
((assignment left: (attribute object: (identifier) @_s attribute: (_) @name) type: (_) @of) @bind
  (#eq? @_s "self") (#set! in "class") (#set! then "<new>") (#set! rank "1") (#set! symbol))
(named_expression name: (_) @name value: (_) @of) @bind
(pattern_list (identifier) @name @bind)
(tuple_pattern (identifier) @name @bind)
(list_splat_pattern (identifier) @name @bind)
(dictionary_splat_pattern (identifier) @name @bind)
((for_statement left: (identifier) @name @bind right: (_) @of) (#set! then "<item>"))
((for_in_clause left: (identifier) @name @bind right: (_) @of) (#set! then "<item>"))
((with_item (as_pattern . (_) @of (as_pattern_target (identifier) @name @bind)))
  (#set! then "__enter__ <call>"))
((with_statement "async" (with_clause (with_item (as_pattern . (_) @of
  (as_pattern_target (identifier) @name @bind))))) (#set! then "__aenter__ <call>") (#set! rank "1"))
((except_clause (as_pattern . (_) @of (as_pattern_target (identifier) @name @bind)))
  (#set! then "<new>"))
((return_statement (_) @of) @bind (#set! as "<return>") (#set! in "function"))
((function_definition return_type: (_) @of @bind)
  (#set! as "<return>") (#set! then "<new>") (#set! rank "1"))

; Parameters
(parameters (identifier) @name @bind)
(lambda_parameters (identifier) @name @bind)
(default_parameter name: (identifier) @name @bind)
((typed_parameter (identifier) @name @bind type: (_) @of) (#set! then "<new>") (#set! rank "1"))
((typed_default_parameter name: (_) @name @bind type: (_) @of) (#set! then "<new>") (#set! rank "1"))
((parameters . (identifier) @name @bind) (#eq? @name "self") (#set! then "<class> <new>") (#set! rank "1"))
((parameters . (identifier) @name @bind) (#eq? @name "cls") (#set! then "<class>") (#set! rank "1"))
; pytest passes a test or a fixture the result of the fixture that each parameter names.
((function_definition name: (_) @_n parameters: (parameters (identifier) @name @bind @member))
  (#match? @_n "^test") (#not-eq? @name "self") (#set! then "<call>") (#set! rank "1") (#set! used))
((decorated_definition (decorator) @_d
  definition: (function_definition parameters: (parameters (identifier) @name @bind @member)))
  (#match? @_d "^@[\\w.]*fixture") (#not-eq? @name "self") (#set! then "<call>") (#set! rank "1") (#set! used))
((module) @bind (#set! as "<package>") (#set! from "<fixtures>") (#set! in "module"))

; Imports
(import_statement name: (dotted_name . (identifier) @name @module) @bind)
(import_statement name: (dotted_name) @module @import)
(import_statement name: (aliased_import name: (_) @module alias: (_) @name) @bind @import)
(import_from_statement module_name: (_) @module @import name: (dotted_name) @name @member @bind)
(import_from_statement module_name: (_) @module
  name: (aliased_import name: (_) @member alias: (_) @name) @bind @import)
((import_from_statement module_name: (_) @module (wildcard_import) @bind @import) (#set! as "*"))
