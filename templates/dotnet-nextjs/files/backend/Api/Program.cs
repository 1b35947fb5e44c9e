Api.Application.Build(args).Run();
