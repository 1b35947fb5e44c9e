using System.Collections.Immutable;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization;
using System.Text.Json.Serialization.Metadata;

namespace Api.Core;

/// <summary>
/// Every record in memory, and in one file that each write replaces. A write is on disk before any
/// reader sees it. Only one process may have the directory open.
/// </summary>
public sealed class FileStore : IStore, IDisposable
{
    private sealed record Table(long NextId, ImmutableSortedDictionary<long, Entity> Rows);

    private sealed record StoredTable(long NextId, JsonArray Rows);

    private sealed record Stored(int Migrations, Dictionary<string, StoredTable> Tables);

    /// <summary>A property that is new gets its default. One that has gone is an error, since its values would be lost.</summary>
    private static readonly JsonSerializerOptions Options = new(Json.Options)
    {
        UnmappedMemberHandling = JsonUnmappedMemberHandling.Disallow,
        TypeInfoResolver = new DefaultJsonTypeInfoResolver { Modifiers = { AllowNewProperties } },
    };

    private readonly Lock writing = new();
    private readonly FileStream claim;
    private readonly string path;
    private readonly int migrated;
    private volatile ImmutableDictionary<Type, Table> tables;

    public FileStore(string directory, IReadOnlyCollection<Type> types, IReadOnlyList<Migration> migrations)
    {
        Directory.CreateDirectory(directory);
        claim = File.Open(Path.Combine(directory, ".lock"), FileMode.Create, FileAccess.Write, FileShare.None);
        path = Path.Combine(directory, "store.json");
        migrated = migrations.Count;
        var stored = File.Exists(path)
            ? JsonSerializer.Deserialize<Stored>(File.ReadAllBytes(path), Options)!
            : new(migrated, []);
        if (stored.Migrations > migrated)
        {
            throw new InvalidOperationException($"{path} was written by a later version of this application.");
        }

        foreach (var migration in migrations.Skip(stored.Migrations))
        {
            migration(name => stored.Tables.TryGetValue(name, out var table) ? table.Rows : []);
        }
        var filled = stored.Tables.Where(it => it.Value.Rows.Count > 0).Select(it => it.Key);
        if (filled.Except(types.Select(it => it.Name)).FirstOrDefault() is { } orphan)
        {
            throw new InvalidOperationException(
                $"{path} holds records of {orphan}, which no longer exists. Move or clear them in Migrations.cs.");
        }
        tables = types.ToImmutableDictionary(
            type => type, type => Load(type, stored.Tables.GetValueOrDefault(type.Name, new(1, []))));
        if (stored.Migrations == migrated) return;
        File.Copy(path, $"{path}.before-migration-{stored.Migrations + 1}", overwrite: true);
        Commit(tables);
    }

    public T Read<T>(Func<IData, T> work) => work(new Transaction(tables, mayWrite: false));

    public T Write<T>(Func<IData, T> work)
    {
        lock (writing)
        {
            var transaction = new Transaction(tables, mayWrite: true);
            var result = work(transaction);
            if (transaction.Tables != tables) Commit(transaction.Tables);
            return result;
        }
    }

    public void Dispose() => claim.Dispose();

    private Table Load(Type type, StoredTable table)
    {
        try
        {
            var rows = table.Rows
                .Select(row => (Entity)row.Deserialize(type, Options)!)
                .ToImmutableSortedDictionary(row => row.Id, row => row);
            return new(Math.Max(table.NextId, rows.Keys.LastOrDefault() + 1), rows);
        }
        catch (JsonException error)
        {
            throw new InvalidOperationException(
                $"The records in {path} no longer fit {type.Name}. Convert them in Migrations.cs. {error.Message}", error);
        }
    }

    private void Commit(ImmutableDictionary<Type, Table> next)
    {
        var contents = next.ToDictionary(
            it => it.Key.Name, it => new { it.Value.NextId, Rows = it.Value.Rows.Values.Cast<object>() });
        using (var file = File.Create($"{path}.tmp"))
        {
            JsonSerializer.Serialize(file, new { Migrations = migrated, Tables = contents }, Options);
            file.Flush(flushToDisk: true);
        }
        File.Move($"{path}.tmp", path, overwrite: true);
        tables = next;
    }

    private static void AllowNewProperties(JsonTypeInfo type)
    {
        if (!type.Type.IsAssignableTo(typeof(Entity))) return;
        foreach (var property in type.Properties) property.IsRequired = false;
        var texts = type.Properties.Where(it => it.PropertyType == typeof(string) && !it.IsGetNullable).ToList();
        type.OnDeserialized = record => texts.ForEach(it => it.Set?.Invoke(record, it.Get!(record) ?? ""));
    }

    private sealed class Transaction(ImmutableDictionary<Type, Table> tables, bool mayWrite) : IData
    {
        public ImmutableDictionary<Type, Table> Tables { get; private set; } = tables;

        public IEnumerable<T> All<T>() where T : Entity => Tables[typeof(T)].Rows.Values.Cast<T>();

        public T? Find<T>(long id) where T : Entity => (T?)Tables[typeof(T)].Rows.GetValueOrDefault(id);

        public T Put<T>(T record) where T : Entity
        {
            var (nextId, rows) = Tables[typeof(T)];
            var stored = record.Id == 0 ? record with { Id = nextId++ } : record;
            Replace<T>(new(nextId, rows.SetItem(stored.Id, stored)));
            return stored;
        }

        public void Remove<T>(long id) where T : Entity =>
            Replace<T>(Tables[typeof(T)] with { Rows = Tables[typeof(T)].Rows.Remove(id) });

        private void Replace<T>(Table table) =>
            Tables = mayWrite
                ? Tables.SetItem(typeof(T), table)
                : throw new InvalidOperationException("Only IStore.Write can write.");
    }
}

/// <summary>Edits the stored JSON. <c>rows("OrderLine")</c> gives that entity's records.</summary>
public delegate void Migration(Func<string, JsonArray> rows);
