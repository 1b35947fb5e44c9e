using System.ComponentModel.DataAnnotations;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization.Metadata;
using Microsoft.AspNetCore.Http.Metadata;

namespace Api.Core;

/// <summary>An OpenAPI 3.1 description of every route, read from the routes and the records themselves.</summary>
public sealed class OpenApi
{
    private readonly JsonObject schemas = [];

    public static JsonObject Describe(string title, EndpointDataSource routes)
    {
        var api = new OpenApi();
        var paths = new JsonObject();
        foreach (var route in routes.Endpoints.OfType<RouteEndpoint>())
        {
            var path = route.RoutePattern.RawText!.Replace(":long}", "}").TrimEnd('/');
            foreach (var method in route.Metadata.GetMetadata<IHttpMethodMetadata>()?.HttpMethods ?? [])
            {
                (paths[path] ??= new JsonObject())[method.ToLowerInvariant()] = api.Operation(route);
            }
        }
        return new()
        {
            ["openapi"] = "3.1.0",
            ["info"] = Node(new { title, version = "0.1.0" }),
            ["paths"] = paths,
            ["components"] = new JsonObject { ["schemas"] = api.schemas },
        };
    }

    private JsonNode Operation(RouteEndpoint route)
    {
        JsonNode Parameter(string name, string place, JsonNode schema) =>
            Node(new { name, @in = place, required = place == "path", schema });

        var parameters = route.RoutePattern.Parameters
            .Select(it => Parameter(it.Name, "path", Schema(it.Name == "id" ? typeof(long) : typeof(string))))
            .ToList();
        if (route.Metadata.GetMetadata<Listing>() is { } listing)
        {
            foreach (var name in Listing.Controls)
            {
                parameters.Add(Parameter(name, "query", Schema(name is "q" or "sort" ? typeof(string) : typeof(long))));
            }
            foreach (var (name, (field, suffix)) in listing.Filters)
            {
                var type = suffix == ".null" ? typeof(bool) : field.IsList ? typeof(long) : field.Type;
                parameters.Add(Parameter(name, "query", Schema(type)));
            }
        }
        var responses = new JsonObject { ["4XX"] = Node(new { description = "A refusal, with a title, and errors by field." }) };
        foreach (var reply in route.Metadata.OfType<IProducesResponseTypeMetadata>())
        {
            responses[$"{reply.StatusCode}"] = Node(new { description = "Success", content = Content(reply.Type) });
        }
        var operation = Node(new { tags = route.Metadata.GetMetadata<ITagsMetadata>()?.Tags ?? [], parameters, responses });
        if (route.Metadata.GetMetadata<IAcceptsMetadata>() is { } body)
        {
            operation["requestBody"] = Node(new { required = true, content = Content(body.RequestType) });
        }
        return operation;
    }

    private JsonObject Content(Type? type) =>
        type is null || type == typeof(void) ? [] : new() { ["application/json"] = Node(new { schema = Schema(type) }) };

    private JsonNode Schema(Type type)
    {
        if (type == typeof(string)) return Node(new { type = "string" });
        if (type == typeof(bool)) return Node(new { type = "boolean" });
        if (type == typeof(long) || type == typeof(int)) return Node(new { type = "integer" });
        if (type == typeof(double)) return Node(new { type = "number" });
        if (type == typeof(decimal)) return Node(new { type = "string", format = "decimal" });
        if (type == typeof(DateOnly)) return Node(new { type = "string", format = "date" });
        if (type == typeof(DateTime)) return Node(new { type = "string", format = "date-time" });
        var info = Json.Options.GetTypeInfo(type);
        if (info.Kind == JsonTypeInfoKind.Enumerable) return Node(new { type = "array", items = Schema(info.ElementType!) });
        if (type.IsGenericType || info.Properties.Count == 0) return new JsonObject();
        if (schemas.TryAdd(type.Name, null))
        {
            var fields = Field.Of(type);
            var required = fields.Where(it => it.IsRequired).Select(it => it.Key);
            var properties = fields.ToDictionary(it => it.Key, Property);
            schemas[type.Name] = Node(new { type = "object", required, properties });
        }
        return new JsonObject { ["$ref"] = $"#/components/schemas/{type.Name}" };
    }

    private JsonNode Property(Field field)
    {
        var schema = Schema(field.Type);
        if (field.Find<AllowedValuesAttribute>() is { } choices) schema["enum"] = Node(choices.Values);
        if (field.Find<LengthAttribute>() is { } length)
        {
            (schema["minLength"], schema["maxLength"]) = (length.MinimumLength, length.MaximumLength);
        }
        if (field.Find<RangeAttribute>() is { Minimum: double least and > double.MinValue }) schema["minimum"] = least;
        if (field.Find<RangeAttribute>() is { Maximum: double most and < double.MaxValue }) schema["maximum"] = most;
        if (field.IsNullable) schema = Node(new { anyOf = new[] { schema, Node(new { type = "null" }) } });
        if (field.Find<ServerSetAttribute>() is not null) schema["readOnly"] = true;
        return schema;
    }

    private static JsonNode Node(object value) => JsonSerializer.SerializeToNode(value, Json.Options)!;
}
