using System.ComponentModel.DataAnnotations;
using System.Reflection;
using System.Text.Json;
using System.Text.Json.Serialization;

namespace Api;

/// <summary>What is wrong with a request, by the fields' names in JSON.</summary>
public sealed class Problems
{
    private readonly Dictionary<string, string[]> errors = [];
    private int status = StatusCodes.Status422UnprocessableEntity;

    public bool Any => errors.Count > 0;

    /// <summary>Tries the attributes on an input's properties.</summary>
    public static Problems With(object input)
    {
        var results = new List<ValidationResult>();
        Validator.TryValidateObject(input, new ValidationContext(input), results, validateAllProperties: true);
        var problems = new Problems();
        foreach (var result in results)
        {
            var member = result.MemberNames.FirstOrDefault("");
            var named = input.GetType().GetProperty(member)?.GetCustomAttribute<JsonPropertyNameAttribute>();
            problems.Add(named?.Name ?? JsonNamingPolicy.CamelCase.ConvertName(member), result.ErrorMessage ?? "This is not valid.");
        }
        return problems;
    }

    public Problems Add(string field, string message)
    {
        errors[field] = [.. errors.GetValueOrDefault(field, []), message];
        return this;
    }

    public void RequireExisting<T>(string field, Table<T> table, long? id) where T : class, IEntity
    {
        if (id is not null && table.Find(id.Value) is null) Add(field, "There is no such record.");
    }

    public void RequireUnique<T>(string field, Table<T> table, T row, Func<T, object?> value) where T : class, IEntity
    {
        if (value(row) is not { } own || !table.All.Any(other => other.Id != row.Id && own.Equals(value(other)))) return;
        if (!Any) status = StatusCodes.Status409Conflict;
        Add(field, "Another record has this value.");
    }

    public IResult ToResult() => Results.ValidationProblem(errors, statusCode: status, title: "Some fields need attention.");
}
