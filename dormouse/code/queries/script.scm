; What JavaScript and TypeScript share.

; Definitions
([(function_declaration name: (_) @name) (generator_function_declaration name: (_) @name)]
  @definition (#set! kind "function"))
(class_body (method_definition name: [(property_identifier) (private_property_identifier)] @name) @definition)
([(arrow_function) (function_expression) (generator_function) (method_definition)]
  @definition (#set! kind "function"))
((class_declaration name: (_) @name) @definition (#set! kind "class"))
((class) @definition (#set! kind "class"))
(class name: (_) @name) @definition
([(for_statement) (for_in_statement) (catch_clause)] @definition (#set! kind "block"))
(variable_declarator name: (identifier) @name
  value: [(arrow_function) (function_expression) (generator_function) (class)] @definition)
((export_statement value: [(arrow_function) (function_expression !name) (class !name)] @definition)
  (#set! as "default"))
((assignment_expression left: (member_expression object: (_) @owner property: (_) @name)
  right: [(arrow_function) (function_expression)] @definition)
  (#match? @owner "^(?!this$|exports$|module$|module\\.exports$)[\\w$]+(\\.prototype)?$"))
((assignment_expression left: (member_expression object: (_) @_o property: (_) @name)
  right: [(arrow_function) (function_expression) (class)] @definition)
  (#any-of? @_o "exports" "module.exports"))
((assignment_expression left: (_) @_o right: (function_expression name: (_) @name) @definition)
  (#eq? @_o "module.exports"))
(variable_declarator name: (identifier) @owner value: (object [
  (method_definition name: (property_identifier) @name) @definition
  (pair key: (property_identifier) @name value: [(arrow_function) (function_expression)] @definition)]))
((method_definition ["get" "set"]) @definition (#set! then "<get>"))

; Expressions
(primary_expression/identifier) @reference
(shorthand_property_identifier) @reference
(member_expression object: (_) @of property: (_) @member) @expression @reference
((member_expression object: (_) @of property: (_) @_p) @expression (#eq? @_p "prototype") (#set! rank "1"))
(call_expression function: (_) @call)
((call_expression function: (_) @of) @expression (#set! then "<call>"))
((call_expression function: (identifier) @_f arguments: (arguments . (string) @module)) @expression @import
  (#eq? @_f "require") (#set! then "<default>") (#set! rank "1"))
((call_expression function: (import) arguments: (arguments . (string) @module)) @expression @import
  (#set! rank "1"))
((call_expression function: (member_expression object: (_) @call property: (_) @_p))
  (#any-of? @_p "call" "apply"))
((new_expression constructor: (_) @of @call) @expression (#set! then "<new>"))
((subscript_expression object: (_) @of) @expression (#set! then "<item>"))
((this) @expression (#set! then "<class> <new>"))
((super) @expression (#set! then "<class> <super>"))
((call_expression function: (super) @expression) (#set! then "<class> <base>") (#set! rank "1"))
(await_expression (_) @of) @expression
(parenthesized_expression (_) @of) @expression
(assignment_expression right: (_) @of) @expression
(ternary_expression consequence: (_) @of) @expression
(ternary_expression alternative: (_) @of) @expression
(binary_expression left: (_) @of operator: ["||" "??"]) @expression
(binary_expression operator: ["||" "??"] right: (_) @of) @expression
([(null) (undefined)] @expression (#set! then "<none>"))
([(string) (template_string) (array) (number) (regex)] @expression (#set! then "<outside>"))

; Bindings
((variable_declarator name: (identifier) @name value: (_) @of) @bind (#set! symbol))
((variable_declarator name: (identifier) @name !value) @bind (#set! then "<none>") (#set! symbol))
((assignment_expression left: (identifier) @name right: (_) @of) @bind (#not-eq? @name "exports"))
(variable_declarator name: (object_pattern (shorthand_property_identifier_pattern) @name @member @bind)
  value: (_) @of)
(variable_declarator name: (object_pattern (pair_pattern key: (property_identifier) @member
  value: (identifier) @name @bind)) value: (_) @of)
((shorthand_property_identifier_pattern) @name @bind (#set! rank "-1"))
((pair_pattern value: (identifier) @name @bind) (#set! rank "-1"))
(array_pattern (identifier) @name @bind)
(rest_pattern (identifier) @name @bind)
(assignment_pattern left: (identifier) @name @bind)
(arrow_function parameter: (identifier) @name @bind)
(catch_clause parameter: (identifier) @name @bind)
((for_in_statement left: (identifier) @name @bind right: (_) @of) (#set! then "<item>"))
((assignment_expression left: (member_expression object: (this) property: (_) @name) right: (_) @of) @bind
  (#set! in "class") (#set! symbol))
((return_statement (_) @of) @bind (#set! as "<return>") (#set! in "function"))
((arrow_function body: (expression) @of @bind) (#set! as "<return>"))

; Imports and exports
((import_statement (import_clause (identifier) @name @bind @import) source: (_) @module)
  (#set! then "<default>"))
(import_statement (import_clause (namespace_import (identifier) @name @bind @import)) source: (_) @module)
(import_statement (import_clause (named_imports
  (import_specifier name: (_) @name @member !alias) @bind @import)) source: (_) @module)
(import_statement (import_clause (named_imports
  (import_specifier name: _ @member alias: _ @name) @bind @import)) source: (_) @module)
(import_statement . source: (_) @module @import)
(export_statement (export_clause (export_specifier name: _ @name @member !alias) @bind @import)
  source: (_) @module)
(export_statement (export_clause (export_specifier name: _ @member alias: _ @name) @bind @import)
  source: (_) @module)
(export_statement (export_clause (export_specifier name: (_) @of alias: _ @name) @bind) !source)
(export_statement (namespace_export (_) @name) @bind @import source: (_) @module)
((export_statement "*" source: (_) @module) @bind @import (#set! as "*"))
([(export_statement "default" declaration: (_) @of) (export_statement value: (_) @of)] @bind
  (#set! as "default"))
((assignment_expression left: (_) @_m right: (_) @of) @bind
  (#eq? @_m "module.exports") (#set! as "default") (#set! in "module"))
((assignment_expression left: (_) @_m
  right: (object (pair key: (property_identifier) @name value: (_) @of) @bind))
  (#eq? @_m "module.exports") (#set! in "module"))
((assignment_expression left: (_) @_m right: (object [
  (method_definition name: (property_identifier) @name) @definition
  (pair key: (property_identifier) @name value: [(arrow_function) (function_expression)] @definition)]))
  (#eq? @_m "module.exports"))
((assignment_expression left: (member_expression object: (_) @_m property: (_) @name) right: (_) @of) @bind
  (#any-of? @_m "exports" "module.exports") (#set! in "module"))
((assignment_expression left: (_) @_m right: (object) @expression)
  (#eq? @_m "module.exports") (#set! from "<self>"))
((member_expression object: (identifier) @expression) (#eq? @expression "exports") (#set! from "<self>"))
