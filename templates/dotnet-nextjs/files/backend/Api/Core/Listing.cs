using System.ComponentModel.DataAnnotations;
using System.Text.Json;
using System.Text.Json.Nodes;

namespace Api.Core;

/// <summary>Answers a list's query string: filters, search, order and paging.</summary>
public sealed class Listing(IReadOnlyList<Field> fields)
{
    public static readonly string[] Controls = ["q", "sort", "offset", "limit"];

    private static readonly Comparer<object?> Order = Comparer<object?>.Create((a, b) =>
        a is string x && b is string y
            ? StringComparer.OrdinalIgnoreCase.Compare(x, y)
            : Comparer<object?>.Default.Compare(a, b));

    /// <summary>By the parameter's name, such as <c>total.gte</c>.</summary>
    public Dictionary<string, (Field Field, string Suffix)> Filters { get; } = fields
        .SelectMany(field => SuffixesOf(field).Select(suffix => (Field: field, Suffix: suffix)))
        .Where(it => !Controls.Contains(it.Field.Key + it.Suffix))
        .ToDictionary(it => it.Field.Key + it.Suffix);

    /// <summary>Gives one page, and how many records match in all.</summary>
    public (List<T> Page, int Total) Run<T>(Db db, IQueryCollection query) where T : Entity
    {
        var conditions = query.Where(it => !Controls.Contains(it.Key)).Select(it => Condition(it.Key, it.Value!)).ToList();
        conditions.AddRange(
            $"{query["q"]}".Split(' ', StringSplitOptions.RemoveEmptyEntries).Take(10).Select(word => Search(db, word)));
        var matches = db.All<T>().Where(record => conditions.All(holds => holds(record))).ToList();

        var sorted = matches.OrderBy(_ => 0);
        foreach (var key in $"{query["sort"]}".Split(',', StringSplitOptions.RemoveEmptyEntries))
        {
            var field = fields.FirstOrDefault(it => it.Key == key.TrimStart('-') && !it.IsList)
                ?? throw Refusal("sort", $"There is no field {key.TrimStart('-')} to sort by.");
            sorted = key.StartsWith('-') ? sorted.ThenByDescending(field.Get, Order) : sorted.ThenBy(field.Get, Order);
        }
        var page = sorted
            .ThenByDescending(it => it.Id)
            .Skip(Number(query, "offset", 0, int.MaxValue) ?? 0)
            .Take(Number(query, "limit", 1, 1000) ?? 100);
        return ([.. page], matches.Count);
    }

    private static string[] SuffixesOf(Field field) =>
        field.IsList || field.Type == typeof(string) || field.Type == typeof(bool)
            ? ["", ".eq", ".null"]
            : ["", ".eq", ".null", ".gte", ".lte"];

    private Func<Entity, bool> Condition(string name, string[] texts)
    {
        if (!Filters.TryGetValue(name, out var filter))
        {
            throw Refusal(name, $"There is no such filter. The fields are {string.Join(", ", fields.Select(it => it.Key))}.");
        }
        var (field, suffix) = filter;
        if (suffix == ".null")
        {
            if (!bool.TryParse(texts[^1], out var wanted)) throw Refusal(name, "Must be true or false.");
            return record => (field.Get(record) is null or IReadOnlyList<long> { Count: 0 }) == wanted;
        }
        var values = texts.Select(text => Parse(name, field, text)).ToList();
        return suffix switch
        {
            ".gte" => record => field.Get(record) is { } own && values.All(it => Order.Compare(own, it) >= 0),
            ".lte" => record => field.Get(record) is { } own && values.All(it => Order.Compare(own, it) <= 0),
            _ when field.IsList => record => field.Ids(record).Any(id => values.Contains(id)),
            _ => record => values.Contains(field.Get(record)),
        };
    }

    private static object? Parse(string name, Field field, string text)
    {
        if (field.Find<AllowedValuesAttribute>() is { } choices && !choices.IsValid(text))
        {
            throw Refusal(name, choices.FormatErrorMessage(name));
        }
        if (field.Type == typeof(string)) return field.Normal(text);
        try
        {
            var isQuoted = field.Type == typeof(DateOnly) || field.Type == typeof(DateTime);
            var node = isQuoted ? JsonValue.Create(text) : JsonNode.Parse(text);
            return node.Deserialize(field.IsList ? typeof(long) : field.Type, Json.Options);
        }
        catch (JsonException)
        {
            throw Refusal(name, field.WrongType);
        }
    }

    /// <summary>In a record's texts, or in those of what it refers to. A number also finds that id.</summary>
    private Func<Entity, bool> Search(Db db, string word)
    {
        bool Holds(IEnumerable<Field> among, Entity record) =>
            among.Any(it => it.Get(record) is string text && text.Contains(word, StringComparison.OrdinalIgnoreCase));

        var references = fields
            .Where(it => !it.IsList && it.Find<ReferencesAttribute>() is not null)
            .Select(it => (Field: it, Target: db.TargetOf(it)))
            .ToList();
        return record => word.TrimStart('#') == $"{record.Id}"
            || Holds(fields, record)
            || references.Any(
                it => it.Field.Get(record) is long id && it.Target.Find(db, id) is { } other && Holds(it.Target.Fields, other));
    }

    private static int? Number(IQueryCollection query, string name, int least, int most) =>
        !query.ContainsKey(name) ? null
        : int.TryParse(query[name], out var value) && value >= least && value <= most ? value
        : throw Refusal(name, $"Must be a whole number from {least} to {most}.");

    private static Problem Refusal(string name, string message) =>
        new(422, "The query is not valid.", new() { [name] = [message] });
}
