namespace Api.Core;

/// <summary>A stored record. It never changes: save a copy, made with <c>with</c>.</summary>
public abstract record Entity
{
    /// <summary>0 until it is first saved.</summary>
    [ServerSet]
    public long Id { get; init; }
}

/// <summary>All that the application asks of its storage. To move to a database, implement this and <see cref="IData"/>.</summary>
public interface IStore
{
    T Read<T>(Func<IData, T> work);

    /// <summary>One transaction, with no other write beside it. If the work throws, nothing is stored.</summary>
    T Write<T>(Func<IData, T> work);
}

public interface IData
{
    IEnumerable<T> All<T>() where T : Entity;

    T? Find<T>(long id) where T : Entity;

    /// <summary>Gives the record as it is stored, with its id.</summary>
    T Put<T>(T record) where T : Entity;

    void Remove<T>(long id) where T : Entity;
}
