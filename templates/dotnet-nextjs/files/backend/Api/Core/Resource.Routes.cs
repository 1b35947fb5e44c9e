using System.Text.Json;
using System.Text.Json.Nodes;

namespace Api.Core;

public abstract partial class Resource<T>
{
    public void Map(IEndpointRouteBuilder app)
    {
        var listing = new Listing(Fields);
        var routes = app.MapGroup($"/api/{path}").WithTags(path);
        routes.MapGet("", (Transactions run, HttpContext context) =>
        {
            var (page, total) = run.Read(db => listing.Run<T>(db, context.Request.Query));
            context.Response.Headers["X-Total-Count"] = $"{total}";
            return page;
        }).WithMetadata(listing);
        routes.MapPost("", async (Transactions run, HttpRequest request) =>
        {
            var record = await Read<T>(request, Fields);
            var created = run.Write(db => Save(db, record));
            return TypedResults.Created($"{request.Path}/{created.Id}", created);
        }).Accepts<T>("application/json");
        routes.MapGet("{id:long}", (Transactions run, long id) => run.Read(db => db.Get<T>(id)));
        routes.MapPut("{id:long}", async (Transactions run, HttpRequest request, long id) =>
        {
            var record = await Read<T>(request, Fields);
            return run.Write(db =>
            {
                var existing = db.Get<T>(id);
                foreach (var field in Fields.Where(it => !it.IsInput)) field.Set(record, field.Get(existing));
                return Save(db, record);
            });
        }).Accepts<T>("application/json");
        routes.MapDelete("{id:long}", (Transactions run, long id) => run.Write(db =>
        {
            Delete(db, id);
            return TypedResults.NoContent();
        }));
        MapActions(routes);
    }

    /// <summary>The place for calls to <c>MapAction</c>, and for any other route.</summary>
    protected virtual void MapActions(RouteGroupBuilder routes)
    {
    }

    /// <summary>Serves POST /api/NAME/ID/<c>name</c>. The record that the action gives back is stored, and is the answer.</summary>
    protected void MapAction(RouteGroupBuilder routes, string name, Func<Db, T, T> action) =>
        routes.MapPost($"{{id:long}}/{name}", (Transactions run, long id) => run.Write(db => Put(db, action(db, db.Get<T>(id)))));

    /// <summary>The same, with a body. That is a record with <c>init</c> properties, and is validated as an entity is.</summary>
    protected void MapAction<TBody>(RouteGroupBuilder routes, string name, Func<Db, T, TBody, T> action) where TBody : class =>
        routes.MapPost($"{{id:long}}/{name}", async (Transactions run, HttpRequest request, long id) =>
        {
            var body = await Read<TBody>(request, Field.Of(typeof(TBody)));
            return run.Write(db => Put(db, action(db, db.Get<T>(id), body)));
        }).Accepts<TBody>("application/json");

    private static async Task<TBody> Read<TBody>(HttpRequest request, IReadOnlyList<Field> fields) where TBody : class
    {
        if (!request.HasJsonContentType()) throw new Problem(415, "The body must be JSON.");
        try
        {
            var body = await JsonNode.ParseAsync(request.Body, documentOptions: new() { AllowDuplicateProperties = false });
            return Field.Bind<TBody>(fields, body as JsonObject ?? throw new JsonException());
        }
        catch (JsonException)
        {
            throw Problem.Invalid("body", "Must be a JSON object.");
        }
    }
}
