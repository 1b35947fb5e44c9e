namespace Api.Core;

/// <summary>What rules and actions read and write through, within one transaction.</summary>
public sealed class Db(IData data, IReadOnlyDictionary<Type, IResource> resources)
{
    internal IData Data => data;

    internal IEnumerable<IResource> Resources => resources.Values;

    /// <summary>The records whose deletion has begun, since cascades can go in a circle.</summary>
    internal HashSet<(Type, long)> Deleting { get; } = [];

    /// <summary>Oldest first.</summary>
    public IEnumerable<T> All<T>() where T : Entity => data.All<T>();

    public T Get<T>(long id) where T : Entity => data.Find<T>(id) ?? throw new Problem(404, "There is no such record.");

    /// <summary>Creates or replaces a record. Its references and unique values are checked, and its hooks do not run.</summary>
    public T Put<T>(T record) where T : Entity => Of<T>().Put(this, record);

    /// <summary>The same, with its hooks.</summary>
    public T Save<T>(T record) where T : Entity => Of<T>().Save(this, record);

    /// <summary>Runs its hooks, and does what each reference to it says.</summary>
    public void Delete<T>(T record) where T : Entity => Of<T>().Delete(this, record.Id);

    internal IResource TargetOf(Field reference) => resources[reference.Find<ReferencesAttribute>()!.Target];

    private Resource<T> Of<T>() where T : Entity => (Resource<T>)resources[typeof(T)];
}

/// <summary>A route of your own takes this as a parameter.</summary>
public sealed class Transactions(IStore store, IReadOnlyCollection<IResource> all)
{
    private readonly Dictionary<Type, IResource> resources = all.ToDictionary(it => it.Type);

    public T Read<T>(Func<Db, T> work) => store.Read(data => work(new(data, resources)));

    public T Write<T>(Func<Db, T> work) => store.Write(data => work(new(data, resources)));
}
