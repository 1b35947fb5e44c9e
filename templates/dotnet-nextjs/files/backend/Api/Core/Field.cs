using System.ComponentModel.DataAnnotations;
using System.Reflection;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization.Metadata;

namespace Api.Core;

/// <summary>One property of a record or of an action's body, with what its type and attributes say.</summary>
public sealed class Field(JsonPropertyInfo property)
{
    private readonly object[] attributes = property.AttributeProvider!.GetCustomAttributes(inherit: true);

    /// <summary>Its name in JSON.</summary>
    public string Key => property.Name;

    public string Name => ((MemberInfo)property.AttributeProvider!).Name;

    /// <summary>Without <c>?</c>.</summary>
    public Type Type { get; } = Nullable.GetUnderlyingType(property.PropertyType) ?? property.PropertyType;

    public bool IsRequired => property.IsRequired;

    public bool IsNullable => property.IsGetNullable;

    public bool IsList => Type == typeof(IReadOnlyList<long>);

    public bool IsInput => property.Set is not null && Find<ServerSetAttribute>() is null;

    public static IReadOnlyList<Field> Of(Type type) =>
        [.. Json.Options.GetTypeInfo(type).Properties.Select(it => new Field(it))];

    /// <summary>Reads a body, and refuses it with everything that is wrong. What it leaves out gets its default.</summary>
    public static T Bind<T>(IEnumerable<Field> fields, JsonObject body) where T : class
    {
        var record = Activator.CreateInstance<T>();
        // Were it ignored, a misspelt key would empty the field that it was meant for.
        var unknown = body.Select(it => it.Key).Except(fields.Select(it => it.Key));
        var errors = unknown.ToDictionary(key => key, _ => new[] { "There is no such field." });
        foreach (var field in fields.Where(it => it.IsInput))
        {
            if (field.Take(record, body) is { } message) errors[field.Key] = [message];
        }
        return errors.Count == 0 ? record : throw new Problem(422, Problem.NeedsAttention, errors);
    }

    public T? Find<T>() => attributes.OfType<T>().FirstOrDefault();

    public object? Get(object record) => property.Get!(record);

    /// <summary>Only for a record that has not been stored.</summary>
    public void Set(object record, object? value) => property.Set?.Invoke(record, value);

    /// <summary>The ids that a reference or a list holds.</summary>
    public IReadOnlyList<long> Ids(object record) =>
        Get(record) switch { long id => [id], IReadOnlyList<long> ids => ids, _ => [] };

    /// <summary>The value in the one form in which it is stored and compared.</summary>
    public object? Normal(object? value) => value switch
    {
        string text => Find<EmailAttribute>() is null ? text.Trim() : text.Trim().ToLowerInvariant(),
        decimal number => Find<ScaleAttribute>()?.Apply(number) ?? number,
        IReadOnlyList<long> ids => ids.Distinct().Order().ToArray(),
        _ => value,
    };

    public string WrongType => Type switch
    {
        _ when Type == typeof(string) => "Must be a text.",
        _ when Type == typeof(long) => "Must be a whole number, of at most 15 digits.",
        _ when Type == typeof(decimal) || Type == typeof(double) => "Must be a number.",
        _ when Type == typeof(bool) => "Must be true or false.",
        _ when Type == typeof(DateOnly) => "Must be a date, such as 2030-01-31.",
        _ when Type == typeof(DateTime) => "Must be a time, such as 2030-01-31T09:30:00Z.",
        _ => "This could not be read.",
    };

    private string? Take(object record, JsonObject body)
    {
        if (!body.TryGetPropertyValue(Key, out var node) && !IsRequired) return null;
        object? value;
        try
        {
            value = node?.Deserialize(Type, Json.Options);
        }
        catch (JsonException)
        {
            return WrongType;
        }
        // JavaScript holds no larger whole number exactly.
        if (value is double.PositiveInfinity or double.NegativeInfinity or long and (>= 1L << 53 or <= -(1L << 53)))
        {
            return WrongType;
        }
        if (value is string) value = Normal(value);
        if (value is null or "" && !IsNullable) return "This is required.";
        if (attributes.OfType<ValidationAttribute>().FirstOrDefault(it => value is not null && !it.IsValid(value)) is { } broken)
        {
            return broken.FormatErrorMessage(Key);
        }
        Set(record, Normal(value));
        return null;
    }
}
