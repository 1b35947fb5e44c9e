import { expect, test } from "vitest";
import { extractErrors } from "../../src/features/generate/handlers/errors.ts";

// Cut down from what the real tools printed.
const CS =
  "/p/Api/Store.cs(12,5): error CS0103: The name 'x' does not exist in the current context [/p/Api/Api.csproj]";

test.for([
  [
    "dotnet",
    `${CS}\n\nBuild FAILED.\n\n${CS}\n`,
    [["/p/Api/Store.cs", 12, "CS0103", "The name 'x' does not exist in the current context"]],
  ],
  [
    "dotnet",
    "Failed BookTests.Deletes: System.InvalidOperationException: Expected status 204\n   at Api.Tests.BookTests.Deletes(ApiClient api) in /p/BookTests.cs:line 30\n   at Api.Tests.Runner.Main(String[] args) in /p/Runner.cs:line 26\n3 passed, 1 failed",
    [["/p/BookTests.cs", 30, "BookTests.Deletes", "Expected status 204"]],
  ],
  [
    "flake8",
    "./app/crud.py:61:6: E999 SyntaxError: invalid syntax\n",
    [["./app/crud.py", 61, "E999", "SyntaxError: invalid syntax"]],
  ],
  [
    "pytest",
    "___ test_delete ___\ntests/test_a.py:9: in test_delete\n    go()\napp/crud.py:42: in delete\n    row.x\n/v/site-packages/orm.py:1: in get\nE   AttributeError: no x\n___ test_read ___\ntests/test_a.py:3: in test_read\nE   assert 400 == 404\n=== short test summary info ===\n",
    [
      ["app/crud.py", 42, "AttributeError", "no x (test_delete)"],
      ["tests/test_a.py", 3, "AssertionError", "assert 400 == 404 (test_read)"],
    ],
  ],
  [
    "pytest",
    "ImportError while loading conftest '/p/conftest.py'.\napp/main.py:11: in <module>\n    import crud\nE     File \"/p/app/crud.py\", line 61\nE       def (\nE   SyntaxError: invalid syntax\n",
    [["/p/app/crud.py", 61, "SyntaxError", "invalid syntax (loading conftest.py)"]],
  ],
  [
    "eslint",
    "\n/p/App.tsx\n  27:7   error  'a' is never used   @typescript-eslint/no-unused-vars\n  28:1  warning  Error: Not in an effect\n\nMore on that.\n> 28 | set()\n     | ^^^  react-hooks/set-state-in-effect\n\n/p/b.ts\n  2:0  error  Parsing error: ')' expected\n\n✖ 3 problems\n",
    [
      ["/p/App.tsx", 27, "@typescript-eslint/no-unused-vars", "'a' is never used"],
      ["/p/App.tsx", 28, "react-hooks/set-state-in-effect", "Error: Not in an effect"],
      ["/p/b.ts", 2, "error", "Parsing error: ')' expected"],
    ],
  ],
  [
    "tsc",
    "src/a (1).ts(36,14): error TS2322: Type 'string' is wrong.\n  More.\n",
    [["src/a (1).ts", 36, "TS2322", "Type 'string' is wrong."]],
  ],
  [
    "next",
    "Error: Turbopack build failed with 1 errors:\n./src/ui/api.ts:40:1\nError: Module not found: Can't resolve './nope'\n  38 | x\n\nImport traces:\n    ./src/ui/api.ts [Client Component Browser]\n",
    [["./src/ui/api.ts", 40, "Module not found", "Can't resolve './nope'"]],
  ],
  [
    "pip",
    "ERROR: No matching distribution found for nope\n",
    [[null, null, "pip", "No matching distribution found for nope"]],
  ],
  [
    "npm",
    "npm error code E404\nnpm error 404 Not Found\n",
    [[null, null, "E404", "404 Not Found"]],
  ],
  ["lines", "./main.go:4:2: undefined: x\n", [["./main.go", 4, "error", "undefined: x"]]],
])("reads the errors of %s", ([format, output, expected]) => {
  expect(extractErrors(format, output).map(Object.values)).toEqual(expected);
});
