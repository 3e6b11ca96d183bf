(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(function_signature name: (_) @name) @function
(class_declaration name: (_) @name) @class
(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(type_alias_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @enum
(internal_module name: (_) @name) @namespace
(module name: (_) @name) @namespace
(ambient_declaration "global" @name) @namespace
(method_definition name: (_) @name) @method
(abstract_method_signature name: (_) @name) @method
(class_body (method_signature name: (_) @name) @method)
(interface_body (method_signature name: (_) @name) @method)
(interface_body (property_signature name: (_) @name) @field)
(public_field_definition name: (_) @name) @field
(variable_declarator name: (identifier) @name) @variable

[(arrow_function) (function_expression) (generator_function) (class_static_block)] @unnamed
[(for_statement) (for_in_statement) (if_statement) (try_statement) (while_statement)] @unnamed

(import_statement source: (string) @module) @import
(import_statement (import_require_clause source: (string) @module)) @import
(export_statement source: (string) @module) @import
(call_expression function: (import) arguments: (arguments . (string) @module)) @dynamic
(call_expression
  function: (identifier) @called
  arguments: (arguments . (string) @module)
  (#eq? @called "require")) @dynamic
