# The wording of generated questions. It names no tool.
definition: >-
  Where is the $language $kind `$name` defined? Give PATH:LINE, for the line of the definition that holds its name.
outline: >-
  Name the $symbols at the top level of `$path`. $not_symbols
imports: >-
  Which modules does `$path` import? $as_written
changes: >-
  Which files$where differ between `base` and HEAD? Give the path of each that was added, modified or deleted,
  and only the new path of one that was renamed.
added: >-
  Which files$where were added between `base` and HEAD? Give their paths. Leave out renamed files.
modified: >-
  Which files$where were modified between `base` and HEAD? Give their paths. Leave out added, deleted and renamed files.
deleted: >-
  Which files$where were deleted between `base` and HEAD? Give their paths. Leave out renamed files.
under: " under `$folder`"
gained: >-
  Find the file that defines the $language $kind `$name`. Name the $symbols that are at its top level at HEAD,
  and were not at `base`. $not_symbols
importer: >-
  Of the $language files that changed between `base` and HEAD, one now imports `$module`. Name the $symbols at
  the top level of that file. $not_symbols
definer: >-
  Of the $language files that changed between `base` and HEAD, one now defines the $kind `$name`. Which modules
  does that file import? $as_written

Python:
  symbols: functions and classes
  not_symbols: Leave out methods, variables and imports.
  as_written: >-
    Count every import statement in it. Give each module as it is written after "from" or a plain "import", with any
    leading dots.
TypeScript:
  symbols: functions, classes, interfaces, type aliases and enums
  not_symbols: Leave out methods, imports and variables, even those that hold a function.
  as_written: >-
    Count its "import" and "export ... from" statements, and no calls. Give each module as it is written between the
    quotes.
