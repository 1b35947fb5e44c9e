# ASP.NET Core on a file store, with Next.js.
schema_version: 2
include:
  frontend/src: ../react-ui
names:
  json: camel
  code: pascal
  reserved: >-
    Clone Deconstruct EqualityContract Equals Finalize GetHashCode GetType MemberwiseClone
    PrintMembers ReferenceEquals ToString {entity} Api DateOnly DateTime Db Entity OnDelete Problem
    RouteGroupBuilder System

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
samples: [backend/Api.Tests/Samples.cs]
protected: [/Makefile, /.drover, /.github, backend/Api.Tests/ApiClient.cs, "*.slnx", "*.sln", Directory.Build.*, Directory.Solution.*, "*.rsp", .editorconfig, "*.globalconfig", backend/Api.Tests/Api.Tests.csproj, backend/Api.Tests/Runner.cs, backend/Api.Tests/Expect.cs, global.json, nuget.config, next.config.*, tsconfig*.json, package-lock.json, npm-shrinkwrap.json]
show:
  - README.md
  - backend/Api/Core/Resource*.cs
  - backend/Api/Core/Db.cs
  - backend/Api/Core/Problem.cs
  - backend/Api/Core/Attributes.cs
  - frontend/src/ui/model.ts
  - frontend/src/ui/index.ts
  - backend/Api/Resources/**
  - frontend/src/resources/**
  - backend/Api.Tests/ApiClient.cs
  - backend/Api.Tests/Expect.cs
  - backend/Api.Tests/Samples.cs
  - backend/Api/Application.cs
  - frontend/src/app/**
  - frontend/src/ui/api.ts
  - backend/Api.Tests/**
guidance: |
  Follow "Changing it" in README.md. An entity's rules and actions go in its Endpoints class in
  backend/Api/Resources, and each request is one transaction. Give each action a button in
  frontend/src/resources, and build any other UI from what frontend/src/ui/index.ts exports. Leave
  backend/Api/Core and frontend/src/ui alone. Warnings are errors. The project uses no NuGet package:
  a test is a public static method marked `[Test]` that takes an `ApiClient`.
  backend/Api.Tests/Samples.cs makes the records that the tests use. Fit it to your rules.
