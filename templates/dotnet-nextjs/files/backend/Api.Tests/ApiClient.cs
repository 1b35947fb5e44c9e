using System.Net.Http.Json;
using System.Text.Json.Nodes;
using Microsoft.AspNetCore.Builder;

namespace Api.Tests;

public sealed record Reply(int Status, JsonNode Body);

/// <summary>The API on a free loopback port, with an empty store of its own.</summary>
public sealed class ApiClient : IAsyncDisposable
{
    private static readonly JsonNode Samples = JsonNode.Parse(File.ReadAllText(Path.Combine(AppContext.BaseDirectory, "samples.json")))!;

    private readonly DirectoryInfo data = Directory.CreateTempSubdirectory("api-tests-");
    private readonly HttpClient http = new(new SocketsHttpHandler { UseProxy = false });
    private WebApplication? app;

    public static async Task<ApiClient> Start()
    {
        var client = new ApiClient();
        await client.Restart();
        return client;
    }

    /// <summary>Starts the API afresh on the same store.</summary>
    public async Task Restart()
    {
        await Stop();
        app = Application.Build(["--urls", "http://127.0.0.1:0", "--DataDirectory", data.FullName, "--Logging:LogLevel:Default", "Warning"]);
        await app.StartAsync();
    }

    public Task<Reply> Get(string path) => Send(HttpMethod.Get, path);

    public Task<Reply> Post(string path, JsonNode? body = null) => Send(HttpMethod.Post, path, body);

    public Task<Reply> Put(string path, JsonNode body) => Send(HttpMethod.Put, path, body);

    public Task<Reply> Delete(string path) => Send(HttpMethod.Delete, path);

    /// <summary>A valid body, such as one for "books". The records that it refers to are created as needed.</summary>
    public async Task<JsonObject> Sample(string name, string variant = "new")
    {
        var body = Samples[name]![variant]!.DeepClone().AsObject();
        foreach (var (key, target) in Samples[name]!["references"]!.AsObject())
        {
            var record = (await Get($"{target}")).Body.AsArray().FirstOrDefault() ?? await Create($"{target}");
            body[key] = record["id"]!.DeepClone();
        }
        return body;
    }

    public async Task<JsonNode> Create(string name) => Expect.Status(201, await Post(name, await Sample(name)));

    public async ValueTask DisposeAsync()
    {
        await Stop();
        http.Dispose();
        data.Delete(recursive: true);
    }

    private async Task Stop()
    {
        if (app is null) return;
        await app.StopAsync();
        await app.DisposeAsync();
    }

    private async Task<Reply> Send(HttpMethod method, string path, JsonNode? body = null)
    {
        using var request = new HttpRequestMessage(method, $"{app!.Urls.First()}/api/{path}");
        if (body is not null) request.Content = JsonContent.Create(body);
        using var response = await http.SendAsync(request);
        var text = await response.Content.ReadAsStringAsync();
        return new((int)response.StatusCode, JsonNode.Parse(text == "" ? "{}" : text)!);
    }
}
