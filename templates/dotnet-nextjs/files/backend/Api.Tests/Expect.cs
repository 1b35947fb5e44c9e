using System.Diagnostics;
using System.Text.Json.Nodes;

namespace Api.Tests;

[StackTraceHidden]
public static class Expect
{
    public static void True(bool condition, string otherwise)
    {
        if (!condition) throw new InvalidOperationException(otherwise);
    }

    /// <summary>Gives the reply's body.</summary>
    public static JsonNode Status(int expected, Reply reply)
    {
        True(reply.Status == expected, $"Expected status {expected}, but got {reply.Status}: {reply.Body.ToJsonString()}");
        return reply.Body;
    }

    public static void Fields(JsonObject expected, JsonNode actual)
    {
        foreach (var (key, value) in expected)
        {
            True(JsonNode.DeepEquals(value, actual[key]), $"Expected {key} to be {value}, but it is {actual[key]}");
        }
    }

    public static void Refusal(string field, Reply reply) =>
        True(Status(422, reply)["errors"]?[field] is not null, $"Expected an error for {field}: {reply.Body.ToJsonString()}");
}
