# ASP.NET Core on a file store, with Next.js.
include:
  frontend/src/ui: ../react-ui
names:
  json: camel
  code: pascal
  reserved: >-
    Clone Deconstruct EqualityContract Equals Finalize GetHashCode GetType MemberwiseClone
    PrintMembers ReferenceEquals ToString {entity}Input {entity}Record

requires:
  - name: the .NET 10 SDK, with the ASP.NET Core runtime
    run: dotnet --list-sdks | grep -Eq '^[1-9][0-9]\.' && dotnet --list-runtimes | grep -q 'AspNetCore.App 10\.'
    install: Get it from dotnet.microsoft.com/download, and put `dotnet` on your PATH.
  - name: npm
    run: npm --version
    install: It comes with Node.js, from nodejs.org.

env:
  DOTNET_CLI_TELEMETRY_OPTOUT: "1"
  DOTNET_CLI_UI_LANGUAGE: en
  DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: "true"
  DOTNET_GENERATE_ASPNET_CERTIFICATE: "false"
  DOTNET_NOLOGO: "1"
  NEXT_TELEMETRY_DISABLED: "1"
caches: [~/.dotnet, ~/.nuget, ~/.local/share/NuGet]

build:
  - name: dotnet restore
    dir: backend
    run: dotnet restore --disable-build-servers
    installs: ["*.csproj", "*.slnx", "*.props"]
    errors: dotnet
  - name: dotnet build
    dir: backend
    run: dotnet build --no-restore --disable-build-servers
    errors: dotnet
  - name: tests
    dir: backend
    run: dotnet Api.Tests/bin/Debug/net10.0/Api.Tests.dll
    expect: " passed, 0 failed"
    errors: dotnet
  - name: npm
    dir: frontend
    run: npm install --include=dev --ignore-scripts --no-audit --no-fund --prefer-offline
    installs: [frontend/package.json]
    reads: [~/.npmrc]
    errors: npm
  - name: next build
    dir: frontend
    run: node_modules/.bin/next build
    errors: next

output: [backend/*/bin, backend/*/obj, backend/Api/data, node_modules, .next]
protected: ["*.slnx", "*.sln", Directory.Build.*, Directory.Solution.*, "*.rsp", .editorconfig, "*.globalconfig", backend/Api.Tests/Api.Tests.csproj, backend/Api.Tests/Runner.cs, backend/Api.Tests/Expect.cs, global.json, nuget.config, next.config.*, tsconfig*.json, package-lock.json, npm-shrinkwrap.json]
show: [backend/Api/**, backend/Api.Tests/**, frontend/src/app/**, frontend/src/ui/resources.ts, frontend/src/ui/model.ts, frontend/src/ui/api.ts, README.md]
guidance: |
  Each entity has one file in backend/Api/Resources. Its `Check` method is the place for its rules,
  and further routes go in an override of `Map`. Warnings are errors. The project uses no NuGet
  package: a test is a public static method marked `[Test]` that takes an `ApiClient`.
  backend/Api.Tests/samples.json holds the records that the tests create, so keep them valid under
  your rules. The pages are built from frontend/src/ui/resources.ts, and show the API's refusals by
  field.
