using System.Text.Json;

namespace Api;

/// <summary>The routes that every entity has. A subclass supplies its table and its rules.</summary>
public abstract class Resource<TRecord, TInput>(Store store, Table<TRecord> table)
    where TRecord : class, IEntity
    where TInput : class
{
    private const int MaxLimit = 1000;

    protected Store Store => store;

    /// <summary>The input has passed its attributes, so its required properties are set.</summary>
    protected abstract TRecord ToRecord(long id, TInput input);

    /// <summary>Rules that span fields or records. <c>existing</c> is null for a new record.</summary>
    protected virtual void Check(TRecord record, TRecord? existing, Problems problems)
    {
    }

    protected virtual bool IsReferredTo(long id) => false;

    public virtual void Map(RouteGroupBuilder routes)
    {
        routes.MapGet("", List);
        routes.MapPost("", (HttpRequest request) => Save(request, null));
        routes.MapGet("{id:long}", (long id) => table.Find(id) is { } record ? Results.Ok(record) : NotFound());
        routes.MapPut("{id:long}", (HttpRequest request, long id) => Save(request, id));
        routes.MapDelete("{id:long}", Delete);
    }

    protected static IResult NotFound() => Results.Problem(statusCode: StatusCodes.Status404NotFound, title: "There is no such record.");

    private IResult List(int offset = 0, int limit = 100)
    {
        if (offset < 0) return new Problems().Add("offset", "Must be at least 0.").ToResult();
        if (limit is < 1 or > MaxLimit) return new Problems().Add("limit", $"Must be from 1 to {MaxLimit}.").ToResult();
        return Results.Ok(table.All.Reverse().Skip(offset).Take(limit));
    }

    private async Task<IResult> Save(HttpRequest request, long? id)
    {
        if (!request.HasJsonContentType()) return Results.StatusCode(StatusCodes.Status415UnsupportedMediaType);
        TInput input;
        try
        {
            input = await request.ReadFromJsonAsync<TInput>() ?? throw new JsonException();
        }
        catch (JsonException error)
        {
            return new Problems().Add(error.Path?.TrimStart('$', '.') ?? "", "This could not be read.").ToResult();
        }
        var problems = Problems.With(input);
        if (problems.Any) return problems.ToResult();

        lock (store.Writing)
        {
            var existing = id is null ? null : table.Find(id.Value);
            if (id is not null && existing is null) return NotFound();
            var record = ToRecord(id ?? table.NextId, input);
            Check(record, existing, problems);
            if (problems.Any) return problems.ToResult();
            table.Put(record);
            return id is null ? Results.Created($"{request.Path}/{record.Id}", record) : Results.Ok(record);
        }
    }

    private IResult Delete(long id)
    {
        lock (store.Writing)
        {
            if (table.Find(id) is null) return NotFound();
            if (IsReferredTo(id)) return Results.Problem(statusCode: StatusCodes.Status409Conflict, title: "Other records still refer to this one.");
            table.Remove(id);
            return Results.NoContent();
        }
    }
}
