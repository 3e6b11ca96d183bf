// Reads {name, text} on each line, and writes what the compiler's parser finds there, or null.
const ts = require(process.argv[2]);
const { SyntaxKind } = ts;

const KINDS = new Map([
  [SyntaxKind.FunctionDeclaration, "function"],
  [SyntaxKind.ClassDeclaration, "class"],
  [SyntaxKind.InterfaceDeclaration, "interface"],
  [SyntaxKind.TypeAliasDeclaration, "type alias"],
  [SyntaxKind.EnumDeclaration, "enum"],
  [SyntaxKind.MethodDeclaration, "method"],
]);

function ownerOf({ parent }) {
  if (ts.isSourceFile(parent)) return "";
  return ts.isClassDeclaration(parent) && parent.name && ts.isSourceFile(parent.parent) ? parent.name.text : null;
}

function binds(node) {
  return !(ts.isImportSpecifier(node) || ts.isImportClause(node) || ts.isExportSpecifier(node) ||
    ts.isPropertyAccessExpression(node) || ts.isShorthandPropertyAssignment(node) || ts.isParameter(node));
}

function parse({ name, text }) {
  const file = ts.createSourceFile(name, text, ts.ScriptTarget.Latest, true);
  if (file.parseDiagnostics.length) return null;
  const found = { symbols: [], bound: [], imports: [], vague_imports: false };
  (function visit(node) {
    if (node.name && ts.isIdentifier(node.name)) {
      const { line } = file.getLineAndCharacterOfPosition(node.name.getStart());
      if (KINDS.has(node.kind)) found.symbols.push([node.name.text, KINDS.get(node.kind), line + 1, ownerOf(node)]);
      else if (binds(node)) found.bound.push(node.name.text);
    }
    if (node.moduleSpecifier) found.imports.push(node.moduleSpecifier.text);
    if (ts.isExternalModuleReference(node)) found.vague_imports = true; // import x = require("y")
    ts.forEachChild(node, visit);
  })(file);
  return found;
}

let pending = "";
process.stdin.setEncoding("utf8").on("data", (chunk) => {
  pending += chunk;
  if (!chunk.endsWith("\n")) return;
  let found = null;
  try {
    found = parse(JSON.parse(pending));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error; // nested too deeply
  }
  pending = "";
  console.log(JSON.stringify(found));
});
