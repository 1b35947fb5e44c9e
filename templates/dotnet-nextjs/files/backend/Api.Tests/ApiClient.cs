using System.Net.Http.Json;
using System.Text.Json.Nodes;
using Api.Core;
using Microsoft.AspNetCore.Builder;

namespace Api.Tests;

public sealed record Reply(int Status, JsonNode Body);

public static class Records
{
    public static long Id(this JsonNode record) => (long)record["id"]!;
}

/// <summary>The API on a free loopback port. It is started once, and each test gives it an empty store.</summary>
public sealed class ApiClient : IStore, IAsyncDisposable
{
    private readonly Dictionary<string, int> made = [];
    private readonly Dictionary<string, JsonNode> kept = [];
    private readonly DirectoryInfo root = Directory.CreateTempSubdirectory("api-tests-");
    private readonly HttpClient http = new(new SocketsHttpHandler { UseProxy = false });
    private readonly WebApplication app;
    private FileStore? store;
    private int tests;

    public ApiClient() => app = Application.Build(["--urls", "http://127.0.0.1:0", "--Logging:LogLevel:Default", "Warning"], this);

    public Task Start() => app.StartAsync();

    public void Reset()
    {
        tests++;
        made.Clear();
        kept.Clear();
        Reopen();
    }

    /// <summary>Reads the store from disk again, as a restart would.</summary>
    public void Reopen()
    {
        store?.Dispose();
        store = Application.OpenStore(Path.Combine(root.FullName, $"{tests}"));
    }

    T IStore.Read<T>(Func<IData, T> work) => store!.Read(work);

    T IStore.Write<T>(Func<IData, T> work) => store!.Write(work);

    public Task<Reply> Get(string path) => Send(HttpMethod.Get, path);

    public Task<Reply> Post(string path, JsonNode? body = null) => Send(HttpMethod.Post, path, body);

    public Task<Reply> Put(string path, JsonNode body) => Send(HttpMethod.Put, path, body);

    public Task<Reply> Delete(string path) => Send(HttpMethod.Delete, path);

    /// <summary>A valid body, such as one for "order-lines", whose unique fields differ each time. What it refers to is created.</summary>
    public Task<JsonObject> Sample(string name) => Samples.For(this, name, made[name] = made.GetValueOrDefault(name) + 1);

    public async Task<JsonNode> Create(string name, JsonObject? changes = null)
    {
        var body = await Sample(name);
        foreach (var (key, value) in changes ?? []) body[key] = value?.DeepClone();
        return Expect.Status(201, await Post(name, body));
    }

    /// <summary>The same record each time, for where any will do.</summary>
    public async Task<JsonNode> Shared(string name) => kept.GetValueOrDefault(name) ?? (kept[name] = await Create(name));

    public async ValueTask DisposeAsync()
    {
        await app.StopAsync();
        await app.DisposeAsync();
        http.Dispose();
        store?.Dispose();
        root.Delete(recursive: true);
    }

    private async Task<Reply> Send(HttpMethod method, string path, JsonNode? body = null)
    {
        using var request = new HttpRequestMessage(method, $"{app.Urls.First()}/api/{path}");
        if (body is not null) request.Content = JsonContent.Create(body);
        using var response = await http.SendAsync(request);
        var text = await response.Content.ReadAsStringAsync();
        return new((int)response.StatusCode, JsonNode.Parse(text == "" ? "{}" : text)!);
    }
}
